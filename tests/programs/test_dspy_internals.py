"""Each part of DSPy that sparring leans on and DSPy does not promise. A failure here names what an upgrade changed."""

import inspect

import dspy
import pytest
from dspy.dsp.utils.settings import main_thread_config
from dspy.predict import best_of_n, refine
from dspy.primitives.facade import SandboxSession

from sparring.programs.building import take_over
from sparring.programs.sandbox import Sandbox
from sparring.programs.scope import default_model_kept
from sparring.programs.tools import SeatTool


def test_the_default_model_is_kept_in_main_thread_config():
    before = dspy.settings.lm
    with default_model_kept():
        main_thread_config["lm"] = model = object()
        assert dspy.settings.lm is model
    assert dspy.settings.lm is before


def test_an_rlm_keeps_its_tools_and_its_interpreter_where_they_are_replaced():
    def echo(text: str) -> str:
        """Gives its text back."""
        return text

    def own_interpreter():
        raise AssertionError

    rlm = dspy.RLM("message -> reply", tools=[echo], interpreter_factory=own_interpreter)
    attributes = set(vars(rlm))
    take_over(rlm)
    assert set(vars(rlm)) == attributes and own_interpreter not in vars(rlm).values()
    assert isinstance(rlm.tools["echo"], SeatTool)


def test_sub_agents_are_set_up_with_a_variable_that_the_sandbox_refuses():
    sandbox = Sandbox()
    try:
        with pytest.raises(dspy.CodeExecutionError, match="sub-agents do not run"):
            SandboxSession({}).install(sandbox, import_dspy=False)
    finally:
        sandbox.shutdown()


@pytest.mark.parametrize(("module", "kind"), [(best_of_n, dspy.BestOfN), (refine, dspy.Refine)])
def test_a_failed_try_is_reported_through_the_print_that_is_replaced(module, kind):
    forward = inspect.unwrap(kind.forward)
    assert forward.__globals__ is vars(module) and "print" in forward.__code__.co_names


def test_a_missing_model_is_told_by_its_message():
    with dspy.context(lm=None), pytest.raises(ValueError, match=r"^No LM is loaded"):
        dspy.Predict("message -> reply")(message="Hello")


def test_a_prediction_carries_an_underscored_name_outside_its_fields():
    """Optimisers show a prediction's fields to the writer, and a debate must not be among them."""
    prediction = dspy.Prediction(answer="4")
    prediction._debate = debate = object()
    assert prediction._debate is debate and prediction.toDict() == {"answer": "4"}
