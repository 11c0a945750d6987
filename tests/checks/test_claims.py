import random

import pytest

from sparring.checks import false_claims


def table(heading, *rows):
    return "\n".join(f"| {row} |" for row in (heading, " | ".join(["---"] * (heading.count("|") + 1)), *rows))


FALSE_ARITHMETIC = {
    "12 × 7 = 86": "12 × 7 is 84, not 86",
    "So she packs 12 x 7 = **86 eggs** in all.": "12 x 7 is 84, not 86",
    "- 3 + 4 = 8": "3 + 4 is 7, not 8",
    "1. 40 − 15 = 35 ✓": "40 - 15 is 25, not 35",
    "The product (12*7=86) is even.": "12*7 is 84, not 86",
    "12 times 7 is 86.": "12 times 7 is 84, not 86",
    "12 × 7 = 86, not 84.": "12 × 7 is 84, not 86",
    "86 = 12 × 7": "12 × 7 is 84, not 86",
    "Cost = 3 × 4 + 5 = 12 + 5 = 18": "12 + 5 is 17, not 18",
    "3 × (4 + 5) = 3 × 8 = 24": "3 × (4 + 5) is 27, not 3 × 8",
    "Total\n= 6 × 9\n= 56": "6 × 9 is 54, not 56",
    "2 × 400 = ((10^3))": "2 × 400 is 800, not ((10^3))",
    "2 + 3 × 4 = 20": "2 + 3 × 4 is 14, not 20",
    "2^10 = 1000": "2^10 is 1,024, not 1000",
    "2**5 = 36": "2^5 is 32, not 36",
    "3² + 4² = 24": "3² + 4² is 25, not 24",
    "5! = 100": "5! is 120, not 100",
    "10 ÷ 3 = 3.5": "10 ÷ 3 is 3.333333, not 3.5",
    "1/2 + 1/3 = 2/5": "1/2 + 1/3 is 5/6, not 2/5",
    "$4.50 + $2.25 = $6.85": "$4.50 + $2.25 is 6.75, not $6.85",
    "15% of 80 = 14": "15% of 80 is 12, not 14",
    "9 / 36 = 20%": "9 / 36 is 25%, not 20%",
    "6 boxes × 8 pens per box = 46 pens": "6 boxes × 8 is 48, not 46",
    "40 km + 25 km = 75 km": "40 km + 25 is 65, not 75",
    "120 (flour) + 30 (sugar) = 140": "120 (flour) + 30 is 150, not 140",
    "50 letters + 9 spaces + 1 period = 61 characters": "50 letters + 9 spaces + 1 is 60, not 61",
    r"\(60{,}000 \times 2.5 = 160{,}000\)": "60,000 × 2.5 is 150,000, not 160,000",
    r"Then $6 \cdot 7 = \boxed{43}$.": "6 × 7 is 42, not 43",
    r"$$\frac{18}{24} = \frac{2}{3}$$": "(18/24) is 3/4, not (2/3)",
    r"$\sqrt{9 + 16} = 7$": "√(9 + 16) is 5, not 7",
    r"$\binom{6}{2} = 12$": "(6 choose 2) is 15, not 12",
    "\\begin{align*}\nx &= 8 \\cdot 9 \\\\\n&= 74\n\\end{align*}": "8 × 9 is 72, not 74",
    "Half of them is <<48/2=26>>26 clips.": "48/2 is 24, not 26",
    "She earns 9 * 4 = $<<9*4=38>>38 a day.": "9 * 4 is 36, not 38",
    "3 + 4 = 8 bags. She sells 7 × 2 = 14 of them.": "3 + 4 is 7, not 8",
    "So 2 × 15 = 32 seeds.\n5 did not grow, which leaves 30 - 5 = 25.": "2 × 15 is 30, not 32",
    "€150 - €73 = €87 for the 2 days": "€150 - €73 is 77, not €87",
    "Your answer is right, since 12 × 7 = 86.": "12 × 7 is 84, not 86",
    "Each week 12 m × 7 m = 86 m² are mown.": "12 m × 7 is 84, not 86",
    "If each costs $3, 4 × 3 = 13.": "4 × 3 is 12, not 13",
}
TRUE_ARITHMETIC = [
    "12 × 7 = 84, and 84 − 4 = 80.",
    "10 / 3 = 3.33, 2/3 = 0.67, 2/3 = 0.66, 1/3 = 0.333..., 22/7 = 3",
    "0.1 + 0.2 = 0.3",
    "33.33 × 3 = 100",
    "10000 / 3 = 3,300",
    "19 × 21 ≈ 400",
    "That is roughly 365 × 24 = 8,800 hours.",
    r"$6.02 \times 10^{3} \times 4 = 2.4 \times 10^{4}$",
    "17 ÷ 5 = 3 remainder 2, or 17 / 5 = 3 R2",
    "25 / 4 = 7 buses, rounding up.",
    r"$7 \cdot 8 = 1 \pmod{11}$",
    "Work modulo 12.\n9 + 5 = 2",
    "In binary, 101 + 11 = 1000.",
    "$12_3 + 2_3 = 21_3$",
    "8 + 7 = 5, carry 1",
    "Let a * b = 2a + b. Then 3 * 4 = 10.",
    "1 hour = 60 minutes and 1/2 hour = 30 minutes",
    "3 × 20 minutes = 1 hour",
    "2 hours + 30 minutes = 150 minutes",
    "4 × 40 = 2 hours 40 minutes",
    "1 hour 15 minutes + 30 minutes = 105 minutes",
    "50 cents × 6 = $3",
    "$2 + 50 cents = $2.50",
    "500,000 × 3 = 1.5 million",
    "2 dozen + 3 = 27",
    "3 × 5 miles = 24.1 km and 8 + 8 = 2 pizzas",
    "$80 × 25% off = $60",
    "3.14 × 25 = 78.54 and 1000 × 1.629 = 1,628.89",
    "Shop 1 - 4 × 3 = 12",
    "Add the digits: 9 + 8 = 17 = 1 + 7 = 8",
    r"\cos^2 60 + 1 = 1.25 and \angle 1 + 2 = 90",
    "2 cars + 3 bikes = 14 wheels",
    "3 shirts + 2 hats = 41",
    "3:30 + 45 = 4:15 and 9 + 5 = 2 pm",
    "3 + 4 = 7 × 2 = 14 − 1 = 13",
    "5 × 3 = 15 apples + 2 × 4 = 8 pears",
    "x + 2 + 3 = 9",
    "2x - 3 + 1 = 8",
    "age - 3 + 2 = 9",
    "3 + 4 = 2x",
    "2 × 6 = 3 y",
    "10 + 2 = 3 + x",
    r"$2 \cdot 3 = 2 \pi r$, $\frac{1}{2}ab = 6$ and $\log_2 8 + 1 = 4$",
    r"\frac{1}{2} bh = \frac{1}{2}(4)(6)",
    "sin(30) + 1 = 1.5 and log 100 + 1 = 3 and f(2) + 3 = 9",
    "|3 - 5| = 2 and |x| - 3 + 1 = 4",
    "1 + 2 + ... + 9 + 10 = 55",
    r"\sum_{k=1}^{3} (2 + 1) = 9",
    "Half of 10 + 4 = 7",
    "The average of 3 + 5 = 4",
    "3 boxes of 4 + 2 = 14",
    "Day 2 = 3 × 4 = 12",
    "Day 1 - 3 × 4 = 12",
    "Pages 10-20 = 11",
    "1/4 = 15 pupils, so 25% = 15",
    "0 = -12, so there is nothing to find.",
    "$50 + 10% = $55 and 100% − 25% = 75% and 5/20 × 100 = 25%",
    "2 1/2 + 1 = 3 1/2",
    r"2\frac{1}{2} \times 2 = 5",
    "6 ÷ 1/2 = 12",
    "2,5 + 1 = 3,5 and 1 000 + 200 = 1 200",
    "2 : 3 + 1 = 1 : 2",
    "10 % 3 + 1 = 2 and 7 // 2 = 3 and 2 + 2 == 5 and 2 + 2 != 5",
    "10 - 3 is 2 more than 5.",
    "3 + 4 = 7! That was easy.",
    "12 × 7 = 84 (12 for each day)",
    "```python\nassert 2 + 2 = 5\n```",
    "Try `6 * 7 = 41` in the shell.",
    "9^9^9^9 = 1 and 1/0 = 5 and 99999! = 3",
    "2 × 500 = ((10^3)) + 0",
    "10^20 + 1 - 10^20 = 1",
]
FALSE_COUNTS = {
    "lantern (6 letters)": '"lantern" has 7 letters, not 6',
    "“lantern” has 6 letters": '"lantern" has 7 letters, not 6',
    "I will use lantern (6 letters) here.": '"lantern" has 7 letters, not 6',
    "The word **lantern** is six letters long.": '"lantern" has 7 letters, not 6',
    "`lantern` is a 6-letter word.": '"lantern" has 7 letters, not 6',
    'Word 5, "lantern", has 6 letters; it needs 7.': '"lantern" has 7 letters, not 6',
    '"lantern" has 6 letters, but word 5 must have 7.': '"lantern" has 7 letters, not 6',
    '"lantern" has 6 letters, not the required 7.': '"lantern" has 7 letters, not 6',
    'The objection is wrong: "lantern" has 6 letters.': '"lantern" has 7 letters, not 6',
    'I picked "lantern", which has 6 letters.': '"lantern" has 7 letters, not 6',
    "l-a-n-t-e-r-n = 6 ✓": '"lantern" has 7 letters, not 6',
    "Lantern: L-a-n-t-e-r-n (8)": '"Lantern" has 7 letters, not 8',
    '"don’t" has 5 letters.': '"don\'t" has 4 letters, not 5',
    '"old oak door" (11 letters)': '"old oak door" has 10 letters, not 11',
    '"The owl sat on a wall." has 7 words.': '"The owl sat on a wall" has 6 words, not 7',
    '"The owl sat." is 15 characters long.': '"The owl sat" has 12 characters, not 15',
    '"raspberry" has two r\'s.': '"raspberry" has the letter "r" 3 times, not 2',
    "There are 2 r's in raspberry.": '"raspberry" has the letter "r" 3 times, not 2',
    'The letter "r" appears twice in "raspberry".': '"raspberry" has the letter "r" 3 times, not 2',
    '"raspberry" contains the letter r 4 times.': '"raspberry" has the letter "r" 3 times, not 4',
    "The(3) old(3) lantern(6) still(5) burns(5)": '"lantern" has 7 letters, not 6',
    "The(4) old(3) lamp(4) lit(3) the(3) hall(4)": '"The" has 3 letters, not 4',
    "- The: 3\n- old: 3\n- lantern: 6\n- still: 5\n- burns: 5": '"lantern" has 7 letters, not 6',
    "The=3, old=3, lantern=6, still=5, burns=5": '"lantern" has 7 letters, not 6',
    "1. I (1)\n2. am (2)\n3. the (3)\n4. owner (4)": '"owner" has 5 letters, not 4',
    "The(3) old(3) lantern(7) burns(5) = 19": 'the counts from "The" to "burns" add up to 18, not 19',
    "The(3) old(6) lantern(12) still(17) burns(22) low(25)": '6 and the letters of "lantern" make 13, not 12',
    '"e": The (1), eerie (2), green (2), lane (1)': '"eerie" has the letter "e" 3 times, not 2',
    table("Word | Letters", "The | 3", "lantern | 6 ✓", "burns | 5"): '"lantern" has 7 letters, not 6',
    table("Word | t's", "The | 1", "kettle | 1", "sings | 0"): '"kettle" has the letter "t" 2 times, not 1',
    table(
        "Word | Letters", "An | 2", "owl | 3", "**Total** | **6**"
    ): 'the counts from "An" to "owl" add up to 5, not 6',
}
TRUE_COUNTS = [
    '"lantern" has 7 letters, and "café" has 4 letters, and "well-known" has 9 letters.',
    "The(1) old(2) lantern(3) still(4) burns(5)",
    "I(1) am(2) the(3) only(4) owner(5) here(6)",
    "The(3) old(6) lantern(13) still(18) burns(23)",
    "The(3) old(7) lantern(15) still(21) burns(27)",
    "The(3) old(3) lantern(8), still(5) burns(6).",
    "An(1) old(1) silent(2) pond(1) a(1) frog(1)",
    "a(1) b(1) c(1) d(2) e(1)",
    '"e": The (1), eerie (4), green (6), lane (7)',
    "The(3) old(3) lantern(7) burns(5) = 4 words",
    "The(3) old(3) lantern(7) burns(5) = 21",
    "Ann (31), Bob (3), Carla (28), Dmitri (45)",
    "apples: 6, pears: 2, plums: 9, figs: 3",
    "The: 3\nold: 3\nlantern: 7\nburns: 5\nWords: 4\nTotal: 18",
    '"lantern" (3) is the third word.',
    "I need a noun (6 letters), then the last word (5 letters).",
    "Total: 6 letters",
    "Tom has 5 letters, and posts them on Monday.",
    'Changing "cat" to "cats" (1 letter) fixes it.',
    "golden sunlight floods (20 letters)",
    'The word after "the" has 5 letters.',
    'The sentence that ends in "on a wall" has 5 words.',
    '"cat" and "dog" (6 letters) fit.',
    '"lantern" has 2 letters in common with "lamp".',
    '"lantern" is 2 letters too long.',
    '"lantern" has 6 distinct letters.',
    'Replace it with "tan" (57 letters).',
    '"The owl sat ... on a wall" has 9 words.',
    '"A well-known owl sat" has 5 words.',
    '"raspberry" has 2 r\'s in a row.',
    "r-a-s-p-b-e-r-r-y: 3",
    "a-b-c-d = 5",
    table("Word | Needed | Letters", "The | 3 | 3", "lantern | 6 | 7", "burns | 5 | 5"),
    table("Word | Count", "the | 3", "a | 1", "of | 4", "and | 2"),
    table("Word | Letters | Word | Letters", "The | 3 | still | 5", "lantern | 7 | burns | 5"),
]
WITHDRAWN = [
    "You wrote 12 × 7 = 86, but it is 84.",
    "The step “12 × 7 = 86” does not hold.",
    "> 12 × 7 = 86\n\nLook again.",
    "12 × 7 is 84, so 12 × 7 = 86 is wrong.",
    "The error is in step 2: 12 × 7 = 86.",
    "Step 2 has 12 × 7 = 86. This should be 84.",
    "12 × 7 = 86. Hmm, let me redo that. It comes to 84.",
    "12 × 7 = 86\nAdd 4 to get 90.\nChecking: 12 × 7 = 84.",
    "1/2 + 1/3 = 2/5. No, I need a common denominator: 5/6.",
    r"$\frac{1}{2} + \frac{1}{3} = \frac{2}{5}$. Wait, it is $\frac{5}{6}$.",
    "Is 3 + 4 = 8? It is not.",
    "This gives 2 + 2 = 5, a contradiction.",
    "Trying 3: 3 × 3 + 1 = 12 ✗",
    "~~12 × 7 = 86~~",
    "lantern (6 letters)... wait, it has 7.",
    '"lantern" has 6 letters. Sorry, seven.',
    'The critic says "lantern" has 6 letters. I disagree.',
    "The(3) old(3) lantern(6) still(5) burns(5)\n\nRecounting: l-a-n-t-e-r-n = 7.",
    "The(3) old(3) lantern(7) burns(5) = 19\nActually that is 18.",
]


@pytest.mark.parametrize(("text", "sentence"), (FALSE_ARITHMETIC | FALSE_COUNTS).items())
def test_a_false_claim_is_named(text, sentence):
    assert false_claims(text) == [sentence]


@pytest.mark.parametrize("text", ["", "No numbers here.", *TRUE_ARITHMETIC, *TRUE_COUNTS])
def test_a_claim_with_a_true_reading_is_left_alone(text):
    assert false_claims(text) == []


@pytest.mark.parametrize("text", WITHDRAWN)
def test_a_claim_that_is_refuted_or_corrected_is_left_alone(text):
    assert false_claims(text) == []


def test_claims_come_once_each_in_the_order_of_the_text():
    assert false_claims('2 + 2 = 5.\n"owl" has 9 letters.\n2 + 2 = 5.\n6 × 6 = 35.') == [
        "2 + 2 is 4, not 5",
        '"owl" has 3 letters, not 9',
        "6 × 6 is 36, not 35",
    ]


@pytest.mark.parametrize("piece", ["(", "1+", "9^", "9", "-", "$", "\\frac{", "a-", '"', "|\n", "\n", " ", "owl(4) "])
def test_a_long_run_of_one_piece_does_not_hide_a_claim(piece):
    assert "6 × 6 is 36, not 35" in false_claims(f"6 × 6 = 35.\nAnd 1 + {piece * 20_000} = 2")


def test_scrambled_working_never_raises():
    rng = random.Random(0)
    examples = [*FALSE_ARITHMETIC, *TRUE_ARITHMETIC, *FALSE_COUNTS, *TRUE_COUNTS, *WITHDRAWN]
    for _ in range(3000):
        first, second = rng.sample(examples, 2)
        text = first[: rng.randint(0, len(first))] + second[rng.randint(0, len(second)) :]
        assert all(", not " in sentence for sentence in false_claims(text)), text
