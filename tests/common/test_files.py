import pytest

from minimaze.common.files import decode, read_text
from minimaze.errors import MinimazeError

WESTERN = ["5", "é", "[3,\xa04]…", "Søren Åß,3\r\n", "1. “Café” – ½ €\r\nO’Neil\r\n"]
WIDER = ["y ≤ 4", "[[4,9],[∞,6]]", "A\n├── 张\n"]
SAVED = [(text, "cp1252", "") for text in WESTERN] + [
    (text, encoding, bom)
    for text in WESTERN + WIDER
    for encoding in ("utf-8", "utf-16-le", "utf-16-be")
    for bom in ("", "\ufeff")
    if bom or encoding == "utf-8"
]


def test_text_reads_alike_and_is_written_back_as_it_was_saved(tmp_path):
    for text, encoding, bom in SAVED:
        data = (bom + text).encode(encoding)
        (tmp_path / "file").write_bytes(data)
        assert read_text(tmp_path / "file", 100) == text.replace("\r\n", "\n")
        assert decode(data, "file").encode(text) == data


@pytest.mark.parametrize(
    "data", [b"PK\3\4\x14\0\0\0", b"\xff\xfe[", "[1]".encode("utf-32"), b"[\0]\0"]
)
def test_what_is_not_text_is_refused(data):
    with pytest.raises(MinimazeError, match=r"^tree\.txt is not UTF-8, .* Save it as UTF-8"):
        decode(data, "tree.txt")
