"""Everyday English: terse, inverted or with a request attached, and the look-alikes that state nothing."""

from datetime import date

import pytest

from latewood.language.relations import SPEAKER
from latewood.language.statements import read_statements

# A message, then its facts as subject/relation=value. The speaker is left out, and "-" marks an end.
FACTS = """
hey its Darnell, quick question about leases | name=Darnell
hi! i'm Thandiwe :) | name=Thandiwe
31F, never lifted before, where do I begin? | age=31
At 58, is it too late to learn piano? | age=58
Mum lives in Perth and I never know when to call | 's mum/lives_in=Perth
Since I live in Brisbane, when should I plant tomatoes? | lives_in=Brisbane
living in Osaka atm, where can i find decent cheese | lives_in=Osaka
ICU nurse here, need meal prep ideas | job=ICU nurse
I fix boilers for a living | job=fix boilers
my job at Tesco is wearing me out | works_at=Tesco
I study at the University of Otago | studies_at=the University of Otago
Nadia, my girlfriend, is turning 30 | partner=Nadia; Nadia/age=30
write a toast for my brother Emeka's wedding | brother=Emeka
My twin brother Rory thinks I'm a lawyer | brother=Rory
my cats Luna and Sol keep fighting | pet=Luna; pet=Sol
Biscuit is my hamster | pet=Biscuit
I'm a sucker for heist movies | likes=heist movies
not big on seafood tbh | dislikes=seafood
Pad thai is probably my favorite dish | favourite:food=Pad thai
im vegan what can i get at taco bell | diet=vegan
doing keto right now, snack ideas? | diet:keto=keto
what can i bake, i'm allergic to eggs? | allergic_to=eggs
because of my nut allergy I can't order dessert | allergic_to=nut
I have asthma if that matters | condition=asthma
my iPhone 13 won't charge | owns=iPhone 13
It's my dream to see the northern lights | goal=see the northern lights
off to Rome on Saturday!! what should I see | plan=Rome
I sold my Tesla | -owns=Tesla
We sold our house in Leeds | -owns=house
I lost my job at Tesco | -works_at=Tesco
""".strip().splitlines()

NO_FACTS = """
Morning!
Same here.
Love that idea
Learning Spanish is hard
Living in Paris sounds great
training for a marathon tips
Senior engineer at Google salary
peanut allergy
Should I tell my wife Helena?
What if I'm vegan, and I live in Rome?
Do you think I'm a nurse, or I'm a doctor?
I live in Paris, right?
If my iPhone breaks, I'm in trouble
I don't miss my job at Tesco
As a doctor, you should know
Call me crazy
my dad never has time
my sister's cat is sick
my cat is asleep
I have a meeting room in Berlin
I got into a bad spot
""".strip().splitlines()


def facts(message: str) -> list[str]:
    return sorted(
        f"{'-' * found.ends}{found.subject.removeprefix(SPEAKER)}/{found.relation}={found.value}".replace(
            "-/", "-"
        ).removeprefix("/")
        for found in read_statements(message, date(2025, 3, 25))
    )


@pytest.mark.parametrize(("message", "expected"), [row.split(" | ") for row in FACTS])
def test_a_casual_statement_becomes_its_facts(message: str, expected: str) -> None:
    assert facts(message) == sorted(expected.split("; "))


@pytest.mark.parametrize("message", NO_FACTS)
def test_what_only_looks_like_a_statement_is_no_fact(message: str) -> None:
    assert facts(message) == []
