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
  - Home: index.md
  - Students:
      - student/start.md
      - student/feedback.md
      - student/watching.md
      - student/game-trees.md
  - Instructors:
      - instructor/start.md
      - instructor/assignment.md
      - instructor/handing-out.md
      - instructor/class-grading.md
      - instructor/platforms.md
      - instructor/grading.md
      - instructor/editions.md
      - instructor/exercises.md
  - Researchers:
      - researcher/arena.md
      - researcher/agents.md
      - researcher/environments.md
      - researcher/games.md
      - benchmarks.md
  - Reference:
      - reference/commands.md
      - reference/rules.md
      - reference/trees.md
      - reference/api.md
      - reference/formats.md
      - architecture.md
