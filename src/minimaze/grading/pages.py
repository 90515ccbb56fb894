"""The grader's templates. A report is a single web page that needs no network."""

from functools import partial

from minimaze.common import templating
from minimaze.grading.results import QuestionResult, Report
from minimaze.grading.text import points_text

render = partial(templating.render, "minimaze.grading")


def report_page(report: Report, title: str) -> str:
    return render("report.html", report=report, title=title, points_text=points_text)


def question_html(question: QuestionResult) -> str:
    """Return what goes under a question's heading. It needs report.css and report.js."""
    return render("question.html", question=question)
