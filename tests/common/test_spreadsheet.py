from minimaze.common.files import csv_text


def test_text_stays_text_and_numbers_stay_numbers():
    row = ["=SUM(A1)", " +1", "-x", "@a", "Zoë, B", -5.5, None]
    assert csv_text([row]) == "\ufeff'=SUM(A1),' +1,'-x,'@a,\"Zoë, B\",-5.5,\r\n"
