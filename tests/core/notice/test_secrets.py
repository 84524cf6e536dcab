"""All the secrets here are made up. In each case, « and » stand around what must be masked."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from heedful.language.secrets import MASK, mask

SECRETS = """
my ssn is «123-45-6789» and my password is «hunter2»
the password is «swordfish», and I live in Porto
wifi pw: «Otter!Pond» and the dog is called Rex
password for the guest network is «marigold»
I changed my netflix password to «pineapple» and I'm vegan
I use «tangerine» as my password everywhere
my passphrase is «correct horse battery staple»
seed phrase: «apple, river, stone, cloud, maple, tiger»
the password's «"open the gates"», I think
Is '«plum-anchor-violet»' a good password?
I wrote the password on a note and it says «blue42fish» but it fails
my security answer is «Rexburg» but it spins
mein Passwort ist «Sonnenblume»
I log in with admin / «letmein99»
creds are «bob:s3cretive» for staging
the lockbox opens with «4471» and I'm back on Friday
punch in «7 7 3 1» at the side entrance
«5521» opens the garage
gate code «#2580», the flat is on floor 3
the bike lock is «318»
safe combo «12-34-56»
my pin's «0042»
it texted me the code «993 112» just now
card «4242 4242 4242 4242» exp «01/30» cvv «123», aisle seat please
pay with «4242424242424242»
my social is «123 45 6789»
passport no «K1234567», I'm Irish
sort code «20-00-00», account «55779911»
my IBAN is «DE89 3704 0044 0532 0130 00» and I'm a translator
NI is «QQ 12 34 56 C»
export API_KEY=«abc123def» and run it
{"client_secret": "«not so long»", "port": 5432}
postgres://app:«p@ss»@db.example.com:5432/shop
mysql --password «tiger» shop
Authorization: Bearer «abcDEF123456789xyz»
it fails with «sk-made-up-0123456789»
mysql -u root -p«tigerlily» shop
curl -u admin:«tigerlily» localhost
the door code is «four four seven one»
it is «4242.4242.4242.4242»
the pass is «Zebra99x»
here you go «q8Zr4Lm2Xv7Tn1Kd9Ws3Yb6Hc»
"""
HARMLESS = """
remember that staging is on port 5433
my password is too short
the password is expired again
my password manager is 1Password
I changed my password in 2019 and again on 2024-03-05
the password is 12 characters long
I forgot my password, my email is kim42@example.com
my visa expires on 3 August 2027
my passport expires Aug 3rd 2027
my zip code is 94110
the code is in Python 3.11 and has 4000 lines
error code 5003 shows up at login
my flight leaves from gate 23 at 10:30
I set my alarm for 6:30am
I live next door to 1200 Maple Street
the key is consistency
I got my driving licence in 2015
my visa runs out on 03/04/2027
my account has $12,000 in it
commit 3f786850e387550fdab836ed7e6dc881de23001b broke the login
see https://example.com/docs/q8Zr4Lm2Xv7Tn1Kd9Ws3Yb6Hc for the sign in flow
my phone number is 555-012-3456
we won in 2016 2017 2018 2019
use the token from $GITHUB_TOKEN, as in TOKEN=$GITHUB_TOKEN
my mother-in-law forgot her password
the wifi is 5GHz with WPA2
"""


def cases(text):
    return text.strip().splitlines()


def unmarked(case):
    return case.replace("«", "").replace("»", "")


@pytest.mark.parametrize("case", cases(SECRETS) + cases(HARMLESS))
def test_a_secret_is_masked_and_the_rest_stays(case):
    masked = re.sub("«.*?»", MASK, case)
    assert mask(unmarked(case)) == masked
    assert mask(masked) == masked


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("What's your PIN?", "«4821»"),
        ("What is the wifi password?", "it's «marigold»"),
        ("Please change that password.", "done, it is now «walrus-lantern-tuba»"),
        ("What is the wifi password?", "no idea"),
        ("Which year did you move?", "2019"),
    ],
)
def test_an_answer_is_read_with_its_question(question, answer):
    assert mask(unmarked(answer), [question]) == re.sub("«.*?»", MASK, answer)


def test_a_private_key_goes_whole():
    key = "-----BEGIN RSA PRIVATE KEY-----\nabc\ndef\n-----END RSA PRIVATE KEY-----"
    assert mask(f"why is\n{key}\nrefused?") == f"why is\n{MASK}\nrefused?"


@settings(derandomize=True, max_examples=200, deadline=None)
@given(st.lists(st.sampled_from(unmarked(SECRETS).split()) | st.text(max_size=4)).map(" ".join))
def test_masking_only_takes_away(text):
    assert re.fullmatch(".+".join(map(re.escape, mask(text).split(MASK))), text, re.DOTALL)
