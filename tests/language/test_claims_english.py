"""Everyday English: terse, inverted or with a request attached, and the look-alikes that state nothing."""

from datetime import date

import pytest

from latewood.language.claims import SPEAKER
from latewood.language.rules import read_claims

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
I work at Brightwell Insurance as a claims analyst. | works_at=Brightwell Insurance; job=claims analyst
my daughter Hope is 4 | daughter=Hope; Hope/age=4
i love Say Anything, im 40 | likes=Say Anything; age=40
I love JK Rowling | likes=JK Rowling
My sister writes novels and she lives in Cork | 's sister/lives_in=Cork
I check in at 10:30. I'm vegan | diet=vegan
I act as a carer. I live in Hull | lives_in=Hull
I work until 6 and I have two kids | children=two
I need maybe five dinners, I'm vegan | diet=vegan
i work at Lidl if you must know | works_at=Lidl
I'm a dog groomer | job=dog groomer
I'm a care home manager | job=care home manager
hi im Maya, 31 | name=Maya; age=31
hey im Jonas, 44, dad of two | name=Jonas; age=44; children=two
hiya, Chloe here, 19 | name=Chloe; age=19
I'm Ana, a nurse from Leeds | name=Ana; job=nurse; comes_from=Leeds
I'm Ana from Leeds | name=Ana; comes_from=Leeds
I'm 31, vegan and allergic to nuts | age=31; diet=vegan; allergic_to=nuts
I'm Tom, 20 minutes away | name=Tom
I start at Fernhill on 1 June | plan=start at Fernhill
handed in my notice at Brightwell today | -works_at=Brightwell
day 3 at the new job at Fernhill | works_at=Fernhill
i work from home as a translator | job=translator
btw I'm allergic to shellfish apparently | allergic_to=shellfish
I love cheese obviously | likes=cheese
I turn 28 on August 20 | age=28; birthday=20 August
my rabbit Clover died | -pet=Clover; -pet=rabbit
we had to put our dog Rufus down yesterday | -pet=Rufus; -pet=dog
sooo i got a puppy!! her name is Mabel | pet=Mabel
we have 2 cats and a dog | pet=cats; pet=dog
my daughter is 6 and shes into dinosaurs | 's daughter/age=6; 's daughter/likes=dinosaurs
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
Tom claims I'm a lawyer and I live in Rome
the claim that I'm a lawyer and I live in Rome
I Wish I had a dog and I live in Rome
or maybe I'm vegan and I live in Leeds
I will maybe get a dog and work at Norvik
lived in Leeds until 2019
I'm a home cook
I'm Sorry, Dave
I'm BACK from Paris
I'm 10 from the station
im allergic to mondays lol
""".strip().splitlines()

# A message, then the sentence of its first fact.
WORDINGS = """
dentist is on 12 November at 3pm remind me | has their dentist appointment (2025-11-12).
I have my exam on Friday | has their exam (2025-03-28).
I turn 28 on January 20 | turns 28 (2026-01-20).
I'm turning 40 | turns 40 next, as of 2025-03-25.
I have an egg allergy | has an egg allergy.
I have a very old dog | has an old dog.
""".strip().splitlines()
TODAY = date(2025, 3, 25)


def facts(message: str) -> list[str]:
    return sorted(
        f"{'-' * found.ends}{found.subject.removeprefix(SPEAKER)}/{found.relation}={found.value}".replace(
            "-/", "-"
        ).removeprefix("/")
        for found in read_claims(message, TODAY)
    )


@pytest.mark.parametrize(("message", "expected"), [row.split(" | ") for row in FACTS])
def test_a_casual_statement_becomes_its_facts(message: str, expected: str) -> None:
    assert facts(message) == sorted(expected.split("; "))


@pytest.mark.parametrize("message", NO_FACTS)
def test_what_only_looks_like_a_statement_is_no_fact(message: str) -> None:
    assert facts(message) == []


@pytest.mark.parametrize(("message", "text"), [row.split(" | ") for row in WORDINGS])
def test_a_fact_reads_well_and_stays_true(message: str, text: str) -> None:
    assert read_claims(message, TODAY)[0].text == f"{SPEAKER} {text}"
