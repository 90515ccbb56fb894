"""The course API: the camelCase modules that students import, and loading their files."""
