import pytest

from heedful.notice.classifier import classify


def test_a_meeting_note_scores_high():
    finding = classify(
        "Met with CardioNova last week. They just raised Series A and are piloting at three hospitals. "
        "Need to follow up on their runway."
    )
    assert [entity.name for entity in finding.entities] == ["CardioNova"]
    assert (finding.score, finding.action) == (1.0, "start_research_job")


@pytest.mark.parametrize(
    ("text", "signal", "evidence"),
    [
        ("Globex looks interesting", "organization_candidate", "Globex"),
        ("Their EBITDA doubled", "finance_signal", "EBITDA"),
        ("They are raising again", "finance_signal", "raising"),
        ("She emailed the team", "person_or_interaction", "emailed"),
        ("İstanbul has two competitors", "research_signal", "competitors"),
        ("TODO: renew the domain", "open_question_or_task", "TODO"),
        ("Fine. Let me know what they say.", "open_question_or_task", "Let me know what they say."),
        ("What is their runway?", "open_question_or_task", "What is their runway?"),
        ("It is at https://example.com/A?b=1.", "source_url", "https://example.com/A?b=1"),
        ("I’m allergic to peanuts", "personal_fact", "I’m allergic"),
        ("We agreed to ship on Friday", "decision", "agreed"),
    ],
)
def test_a_signal_shows_its_evidence(text, signal, evidence):
    assert {span.signal: span.text for span in classify(text).evidence}[signal] == evidence


@pytest.mark.parametrize(
    "text",
    [
        "Hey Mel! Good to see you! How have you been?",
        "Thanks, Bob, talk soon.",
        "Congrats, that's great news!",
        "Wow, that's awesome! What kind of music do you play?",
        "I love that idea.",
        "What if I moved to Berlin?",
        "We haven't decided yet.",
        "I moved to Mars. Just kidding!",
        'She said "I live in Rome" and left.',
        "2026-03-01 12:00:01 ERROR PaymentService failed to call Stripe: please retry",
        'Traceback (most recent call last):\n  File "app.py", line 3\n    launch(Customer)\nKeyError: 1',
        "```\nmeeting = CardioNova()\n```",
        " \n",
    ],
)
def test_chatter_and_pasted_output_fire_nothing(text):
    assert classify(text).signals == ()


def test_words_around_a_pasted_log_are_read():
    finding = classify("[ERROR] BillingWorker crashed\nCan you ask Globex about this?")
    assert [entity.name for entity in finding.entities] == ["Globex"]
    assert "open_question_or_task" in finding.signals


@pytest.mark.parametrize(
    ("text", "statement", "key"),
    [
        ("Hey! Sorry for the silence. I moved to Berlin. How are you?", "I moved to Berlin.", "home"),
        ("I love jazz. I work at Globex.", "I work at Globex.", "employer"),
        (
            "I'm allergic to peanuts, can you book a table?",
            "I'm allergic to peanuts, can you book a table?",
            None,
        ),
        ("Long day. We decided to use Postgres. Bye!", "We decided to use Postgres.", None),
        ("  Met Acme. It went well.\n", "Met Acme. It went well.", None),
        ("It rained. " * 50 + "Met Acme. It rained. Revenue is up.", "Met Acme. Revenue is up.", None),
    ],
)
def test_the_statement_is_what_matters(text, statement, key):
    finding = classify(text)
    assert (finding.statement, finding.key) == (statement, key)
