"""Learn, teach and push adversarial search. The public names are listed in docs/api.md."""

__version__ = "1.2.0"
