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
  - Start:
      - students.md
      - instructors.md
      - handouts.md
  - Running a course:
      - kit.md
      - lab.md
      - editions.md
      - grading.md
      - diagnosis.md
      - class-grading.md
  - Trees and games:
      - game-trees.md
      - typing-trees.md
      - exercises.md
      - solving.md
      - new-game.md
  - Pacman:
      - rules.md
      - watching.md
      - arena.md
      - agents.md
      - environments.md
  - Reference:
      - commands.md
      - api.md
      - formats.md
      - limits.md
      - benchmarks.md
      - architecture.md
