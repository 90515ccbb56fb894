# Not begun.
