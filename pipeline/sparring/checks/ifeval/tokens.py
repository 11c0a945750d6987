from sparring.checks.text import Text


def count_sentences(reply: str) -> int:
    return len(Text(reply).sentences)


def count_capital_words(reply: str) -> int:
    return sum(word.isupper() for word in Text(reply).words)
