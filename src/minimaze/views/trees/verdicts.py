from minimaze.trees.verdicts import mark_form

__all__ = ["mark_form"]
