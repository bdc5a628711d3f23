import pytest

from bot.transcripts import Unreadable, read
from tests.support.transcripts import LAYOUTS, said

JAPANESE = [("森川", "木曜日までに調べます。"), ("高瀬", "私が今日連絡します。")]
SAID = {
    "cp1250": [("Łucja", "Sprawdzę to do piątku."), ("Paweł", "Wyślę im wiadomość dziś.")],
    "windows-1250": [("Eva", "Podívám se na to do čtvrtka."), ("Petr", "Dobře, pošlu jim zprávu.")],
    "big5": [("林曉舟", "好的，我週四之前查一下。"), ("何景明", "我今天就發消息。")],
    "cp1251": [("Анна", "Я проверю запрос до четверга."), ("Глеб", "Напишу им сегодня.")],
    "cp1252": [("José", "We need a log."), ("Bo", "It costs €5.")],
    "cp1253": [("Άννα", "Θα το ελέγξω μέχρι την Πέμπτη."), ("Νίκος", "Ευχαριστώ πολύ.")],
    "cp949": [("한서윤", "제가 목요일까지 확인하겠습니다."), ("오지후", "네, 내일 다시 이야기해요.")],
    "gbk": [("林晓舟", "好的，我周四之前查一下。"), ("何景明", "我今天就发消息。")],
    **dict.fromkeys(("cp932", "euc-jp", "utf-8", "utf-16-le", "utf-16-be", "utf-32"), JAPANESE),
}


@pytest.mark.parametrize("encoding", SAID)
def test_a_file_is_read_in_its_encoding(encoding):
    assert said(LAYOUTS["new teams vtt"](SAID[encoding]).encode(encoding)) == SAID[encoding]


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252"])
def test_the_first_accent_may_come_after_250_kb(encoding):
    comments = f"NOTE {'We need a log. ' * 280}\n\n" * 60
    text = LAYOUTS["new teams vtt"](SAID[encoding]).replace("\n\n", f"\n\n{comments}", 1)
    assert said(text.encode(encoding)) == SAID[encoding]


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
@pytest.mark.parametrize("name", ["Núñez", "Hélène", "Michèle", "Åsa", "Anaïs"])
def test_a_short_english_file_keeps_its_one_accented_name(name, encoding):
    turns = [
        (name, "We need a log that nobody can edit, and the export has to finish within a minute."),
        ("Bo", "Yes, I will write the migration by Friday."),
    ]
    assert said(LAYOUTS["new teams vtt"](turns).encode(encoding)) == turns


def test_the_word_limit_holds_where_there_are_no_spaces():
    with pytest.raises(Unreadable, match="over 200,000 words"):
        read(LAYOUTS["zoom vtt"]([("森川", "木曜日までに調べます" * 40_001)]).encode())
