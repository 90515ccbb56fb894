"""Filling in the Jinja templates that each package keeps in its `templates` folder."""

from functools import cache
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import jinja2


def render(package: str, template: str, /, **values: Any) -> str:
    """Fill in one of a package's templates. In an `.html` template, every value is escaped."""
    text = _templates(package).get_template(template).render(values)
    return text.encode(errors="replace").decode()  # a file's name may not be valid Unicode


@cache
def _templates(package: str) -> "jinja2.Environment":
    import jinja2  # only now, so that commands start quickly

    templates = jinja2.Environment(
        loader=jinja2.ChoiceLoader([jinja2.PackageLoader(each) for each in (package, __package__)]),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates
