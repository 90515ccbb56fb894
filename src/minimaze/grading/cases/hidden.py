from minimaze.grading.cases.folder import visible_files

__all__ = ["visible_files"]
