"""The look that all pages share, and the check that holds them to it."""

import pytest

from minimaze.common.templating import render

SAMPLE = """
<h2>Points</h2>
<p><a href="#top">link</a> <span class="pass">pass</span> <mark>marked</mark> <kbd>P</kbd></p>
<p class="panel"><span class="fail">fail</span> <span class="caution">caution</span>
<span class="quiet">quiet</span> <span class="pass">pass</span> <a href="#top">link</a></p>
<p class="controls"><button>Back</button> <button class="primary">Check</button></p>
<pre>a_long_line_of_a_traceback_that_has_no_space_in_it_and_is_wider_than_a_phone</pre>
"""


def test_every_colour_is_readable_and_faults_are_found(page, accessible):
    html = render("minimaze.common", "base.html", title="A <b>title</b>")
    page.set_content(html.replace("</main>", SAMPLE + "</main>"))
    assert page.inner_text("h1") == "A <b>title</b>"
    accessible(page)
    page.add_style_tag(content="a { color: #1b5cab; }")
    with pytest.raises(AssertionError, match=r"(?s)dark, on a phone.*color-contrast"):
        accessible(page)
