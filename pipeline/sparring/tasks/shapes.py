"""The names under which public datasets hold each part of a task. Of a role's names, the first that a row has wins."""

import re


def _names(text: str) -> tuple[str, ...]:
    return tuple(text.split())


OWN_PROMPTS = _names("prompt question")
CHATS = _names("messages conversations conversation")
USUAL = {
    "prompt": _names("prompt question.stem question problem instruction query question_stem question_text")
    + _names("problem_statement")
    + CHATS
    + _names("input inputs"),
    "passage": _names("passage body article story paragraph instruction context"),
    "input": _names("input inputs"),
    "options": _names("choices options question.choices answer_choices answer_options endings"),
    "answer": _names("answer final_answer answerkey answer_key reward_model.ground_truth ground_truth correct_answer")
    + _names("gold_answer golden_answers expected_answer answers gold solution"),
    "tests": _names("test_list test tests test_cases"),
    "system": _names("system system_prompt"),
    "images": _names("images image"),
}

# Names too common to be trusted alone. These are the prompt only beside options or tests,
PROMPTS_IN_COMPANY = _names("ctx goal sentence text")
# these are the gold only beside options,
ANSWERS_OF_OPTIONS = _names("label correct correct_option answer_index answer_idx cop")
# and these are the gold only beside options, or a prompt that is not one of OWN_PROMPTS.
ANSWERS_IN_COMPANY = _names("target")

# Options in a column each, as in `A`, `option_a`, `choice1` or `ending0`, and wrong answers that stand beside the gold.
OPTION_COLUMN = re.compile(r"(|option|opt|op|choice|answer)_?([a-j])|(option|opt|choice|ending|sol)_?(\d\d?)")
DISTRACTOR_COLUMN = re.compile(r"(?:incorrect_answer|wrong_answer|distractor)_?\d")

# A column that no role took stops a run if its name, less any number, is one of these,
TASK_NAMES = {
    *USUAL["prompt"],
    *USUAL["passage"],
    *USUAL["system"],
    *_names("instructions text sentence premise hypothesis table pre_text post_text evidence document documents"),
    *_names("code starter_code history tools functions"),
}
# or ends in one of these words,
TASK_WORDS = set(_names("passage passages paragraph paragraphs context contexts option options choice choices endings"))
# or, where nothing else would grade the seed, has one of these words and none of the next.
GOLD_WORDS = set(_names("answer answers solution solutions gold truth target targets label expected correct"))
GOLD_WORDS |= set(_names("tests test_cases test_list testcases input_output verification_info final_decision"))
METADATA_WORDS = set(_names("id type kind format style count length tokens words language audience is has num"))
