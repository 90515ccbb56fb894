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
      - students.md
      - handouts.md
      - lab.md
      - diagnosis.md
      - coaching.md
      - watching.md
      - game-trees.md
      - typing-trees.md
      - solving.md
  - For instructors:
      - instructors.md
      - assignment.md
      - kit.md
      - class-grading.md
      - platforms.md
      - gradescope.md
      - grading.md
      - editions.md
      - exercises.md
  - For researchers:
      - arena.md
      - agents.md
      - environments.md
      - new-game.md
  - Reference:
      - commands.md
      - rules.md
      - api.md
      - formats.md
      - limits.md
      - benchmarks.md
      - architecture.md
