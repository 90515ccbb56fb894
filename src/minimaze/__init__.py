"""Learn, teach and push adversarial search. docs/reference/api.md lists the public names."""

__version__ = "1.2.0"
