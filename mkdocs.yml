site_name: minimaze
site_description: Learn, teach and push adversarial search
exclude_docs: "*.py"
theme:
  name: mkdocs # its tables wrap
  highlightjs: false # it would come from another host
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
nav:
  - index.md
  - For students:
      - student/start.md
      - student/handouts.md
      - instructor/lab.md
      - student/feedback.md
      - student/coaching.md
      - student/watching.md
      - student/game-trees.md
      - reference/trees.md
      - researcher/solving.md
  - For instructors:
      - instructor/start.md
      - instructor/assignment.md
      - instructor/handing-out.md
      - instructor/class-grading.md
      - instructor/platforms.md
      - instructor/gradescope.md
      - instructor/grading.md
      - instructor/editions.md
      - instructor/exercises.md
  - For researchers:
      - researcher/arena.md
      - researcher/agents.md
      - researcher/environments.md
      - researcher/games.md
  - Reference:
      - reference/commands.md
      - reference/rules.md
      - reference/api.md
      - reference/formats.md
      - reference/limits.md
      - benchmarks.md
      - architecture.md
