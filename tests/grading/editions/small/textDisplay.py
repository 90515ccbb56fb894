class NullGraphics:
    """This edition draws nothing."""
