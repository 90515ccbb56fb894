"""The course API: the camelCase modules that students import."""
