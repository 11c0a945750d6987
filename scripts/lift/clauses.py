"""Reads a JSON list of replies, and prints whether each is made of whole sentences. No arm trains against this parser.

It needs only spaCy and `en_core_web_sm`, which is not on PyPI, so it runs in an environment of its own.
"""

import json
import sys

import spacy

_SUBJECTS = ("nsubj", "nsubjpass", "csubj", "csubjpass", "expl")
_FINITE = ("VBD", "VBP", "VBZ", "MD")


def has_main_clause(sentence):
    """Whether its root is a verb that has a subject and a finite form, or is an imperative."""
    root = sentence.root
    if root.pos_ not in ("VERB", "AUX"):
        return False
    verbs = [root, *(child for child in root.children if child.dep_ in ("aux", "auxpass"))]
    if any(child.dep_ in _SUBJECTS for child in root.children):
        return any(verb.tag_ in _FINITE for verb in verbs)
    return root.tag_ == "VB" and not any(verb.tag_ == "TO" for verb in verbs)


if __name__ == "__main__":
    replies = spacy.load("en_core_web_sm", exclude=["ner", "lemmatizer"]).pipe(json.load(sys.stdin))
    print(json.dumps([all(map(has_main_clause, reply.sents)) for reply in replies]))
