"""Reports as web pages, each one a single file that needs no network."""

from functools import cache
from typing import TYPE_CHECKING, Any

from minimaze.grading.results import Report

if TYPE_CHECKING:
    import jinja2


def report_page(report: Report, title: str) -> str:
    return render("report.html", report=report, title=title)


def render(template: str, **values: Any) -> str:
    return _templates().get_template(template).render(values)


@cache
def _templates() -> "jinja2.Environment":
    import jinja2

    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("minimaze.grading"),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    templates.filters["g"] = "{:g}".format
    return templates
