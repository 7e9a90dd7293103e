"""What a pass is, and how passes are put together."""

from __future__ import annotations

import abc
import dataclasses
from collections.abc import Callable, Sequence
from typing import Literal, final

from onnxkit._errors import InvariantError, PassError, PostconditionError, PreconditionError
from onnxkit._model import Model


@dataclasses.dataclass
class PassResult:
    """The model that a pass left or made, and whether it differs from the one that it got."""

    model: Model
    modified: bool


class PassBase(abc.ABC):
    """A step from one model to another. Implement call(), and run the pass by calling it."""

    @property
    @abc.abstractmethod
    def in_place(self) -> bool:
        """Whether the result is the model that was given."""

    @property
    @abc.abstractmethod
    def changes_input(self) -> bool:
        """Whether the model that was given may change."""

    @property
    def destructive(self) -> bool:
        """Whether it makes a new model and leaves the given one unfit for use."""
        return self.changes_input and not self.in_place

    @abc.abstractmethod
    def call(self, model: Model) -> PassResult:
        """Do the work."""

    def requires(self, model: Model) -> None:  # noqa: B027 (it is optional)
        """Raise if the pass cannot run on the model."""

    def ensures(self, model: Model) -> None:  # noqa: B027
        """Raise if the model is not as the pass should have left it."""

    def __call__(self, model_or_result: Model | PassResult, /) -> PassResult:
        """Run requires(), call() and ensures().

        What the first and the last raise becomes a PreconditionError or a PostconditionError.
        """
        given = model_or_result
        model = given.model if isinstance(given, PassResult) else given
        name = type(self).__name__
        _check(self.requires, model, PreconditionError, f"{name} cannot run")
        result = self.call(model)
        if not isinstance(result, PassResult):
            raise TypeError(f"{name}.call() must return a PassResult, not {type(result).__name__}")
        _check(self.ensures, result.model, PostconditionError, f"{name} left a wrong model")
        if bool(self.in_place) != (result.model is model):
            returned = "another model" if self.in_place else "the model that it was given"
            raise PassError(f"{name} has in_place={self.in_place}, but returned {returned}")
        return result


def _check(
    condition: Callable[[Model], None], model: Model, failure: type[InvariantError], message: str
) -> None:
    try:
        condition(model)
    except failure:
        raise
    except Exception as error:
        raise failure(f"{message}: {error}") from error


class InPlacePass(PassBase):
    """A pass that edits the model that it is given."""

    @property
    @final
    def in_place(self) -> Literal[True]:
        """Always."""
        return True

    @property
    @final
    def changes_input(self) -> Literal[True]:
        """Always."""
        return True


class FunctionalPass(PassBase):
    """A pass that returns a new model and leaves the given one alone."""

    @property
    @final
    def in_place(self) -> Literal[False]:
        """Never."""
        return False

    @property
    @final
    def changes_input(self) -> Literal[False]:
        """Never."""
        return False


class Sequential(PassBase):
    """Runs passes in order. If one fails, PassError is raised from its exception."""

    def __init__(self, *passes: PassBase) -> None:
        if not passes:
            raise ValueError("there must be at least one pass")
        self.passes = passes

    @property
    def in_place(self) -> bool:
        """Whether each pass is."""
        return all(each.in_place for each in self.passes)

    @property
    def changes_input(self) -> bool:
        """Whether the first pass changes the model, or hands it on to one that might."""
        return self.passes[0].changes_input or self.passes[0].in_place

    def call(self, model: Model) -> PassResult:
        """Run each pass once."""
        modified = False
        for number, each in enumerate(self.passes, start=1):
            try:
                result = each(model)
            except Exception as error:
                raise PassError(
                    f"{type(each).__name__}, pass {number} of {len(self.passes)}, failed: {error}"
                ) from error
            model, modified = result.model, modified or result.modified
        return PassResult(model, modified)


class PassManager(Sequential):
    """Runs passes in order, `steps` times or, with `early_stop`, until a round changes nothing."""

    def __init__(self, passes: Sequence[PassBase], steps: int = 1, early_stop: bool = True) -> None:
        super().__init__(*passes)
        self.steps = steps
        self.early_stop = early_stop

    def call(self, model: Model) -> PassResult:
        """Run the rounds."""
        modified = False
        for step in range(self.steps):
            try:
                result = super().call(model)
            except Exception as error:
                raise PassError(f"in round {step + 1}: {error}") from error
            model, modified = result.model, modified or result.modified
            if self.early_stop and not result.modified:
                break
        return PassResult(model, modified)


class _OnClone(FunctionalPass):
    def __init__(self, inner: PassBase) -> None:
        self._inner = inner

    def call(self, model: Model) -> PassResult:
        return self._inner(model.clone())


def functionalize(pass_instance: PassBase) -> FunctionalPass:
    """A pass that runs the given one on a clone of the model."""
    return _OnClone(pass_instance)
