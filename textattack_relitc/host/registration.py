"""Putting our names into TextAttack's registries, and our summary into its log."""

import ast
import functools
import pkgutil
import sys
from collections.abc import Callable
from typing import Any

from textattack import DatasetArgs, Trainer, attack_args, augment_args
from textattack.loggers import AttackLogManager

import textattack_relitc
from textattack_relitc.core.environment import DEFAULT_SEED
from textattack_relitc.core.errors import InputError, check_choice
from textattack_relitc.core.results.summary import Summary
from textattack_relitc.core.text.display import printable
from textattack_relitc.host import wrappers  # noqa: F401  (a model file may define one of ours)
from textattack_relitc.host.trainer import only_teachable

GOALS = {"counterfactual": "CounterfactualGoal", "explanation-shift": "ExplanationShiftGoal"}
SEARCHES = {"relitc": "RelitcSearch", "greedy-explanation-shift": "GreedyExplanationShift"}
CONSTRAINTS = {
    "protected-words": "ProtectedWords",
    "max-words-edited": "MaxWordsEdited",
    "same-meaning": "SameMeaning",
    "sentence-similarity": "SentenceSimilarity",
}
TRANSFORMATIONS = {
    "word-swap-misspelling": "WordSwapMisspelling",
    "word-swap-synonym": "WordSwapSynonym",
    "word-swap-inflection": "WordSwapInflection",
}
# These need the model's wrapper, which TextAttack gives to no transformation.
MODEL_TRANSFORMATIONS = {
    "conditional-infilling": "ConditionalInfilling",
    "least-relevant-deletion": "LeastRelevantDeletion",
}
AUGMENTERS = {
    name: f"{name.capitalize()}Augmenter"
    for name in ("misspelling", "synonym", "inflection", "deletion")
}


class _NamesWithOptions(list[str]):
    """The `choices` of `--recipe`, which here also take `NAME^key=value` for our names."""

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or str(name).split("^")[0] in textattack_relitc._RECIPES


class _RecipeRegistry(dict[str, str]):
    def keys(self) -> Any:
        return _NamesWithOptions(self)


def _paths(names: dict[str, str]) -> dict[str, str]:
    return {name: f"textattack_relitc.{attribute}" for name, attribute in names.items()}


def register() -> None:
    """Make TextAttack's command know our recipes and parts. Calling it again does nothing."""
    if isinstance(attack_args.ATTACK_RECIPE_NAMES, _RecipeRegistry):
        return
    from textattack.commands import augment_command

    # The first is the dict that `textattack list` has imported.
    attack_args.ATTACK_RECIPE_NAMES.update(_paths(textattack_relitc._RECIPES))
    attack_args.ATTACK_RECIPE_NAMES = _RecipeRegistry(attack_args.ATTACK_RECIPE_NAMES)
    attack_args.GOAL_FUNCTION_CLASS_NAMES.update(_paths(GOALS))
    attack_args.SEARCH_METHOD_CLASS_NAMES.update(_paths(SEARCHES))
    attack_args.CONSTRAINT_CLASS_NAMES.update(_paths(CONSTRAINTS))
    attack_args.BLACK_BOX_TRANSFORMATION_CLASS_NAMES.update(
        _paths(TRANSFORMATIONS | MODEL_TRANSFORMATIONS)
    )
    augment_args.AUGMENTATION_RECIPE_NAMES.update(_paths(AUGMENTERS))
    # TextAttack evaluates the registries' strings in these two modules.
    attack_args.textattack_relitc = augment_command.textattack_relitc = textattack_relitc

    arguments = attack_args._CommandLineAttackArgs
    for owner, name, patch in (
        (arguments, "_create_attack_from_args", _attack),
        (arguments, "_create_transformation_from_args", _transformation),
        (DatasetArgs, "_create_dataset_from_args", _dataset),
    ):
        setattr(owner, name, classmethod(patch(getattr(owner, name).__func__)))
    AttackLogManager.log_summary = _summary(AttackLogManager.log_summary)
    Trainer._generate_adversarial_examples = only_teachable(Trainer._generate_adversarial_examples)


def _dataset(stock: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(stock)
    def create(cls: type, args: Any) -> Any:
        """TextAttack demands a data set even for `--interactive`, which never reads it."""
        recipe = (getattr(args, "attack_recipe", None) or "").partition("^")[0]
        typed = recipe in textattack_relitc._RECIPES and args.interactive
        return None if typed else stock(cls, args)

    return create


def _transformation(stock: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(stock)
    def create(cls: type, args: Any, model_wrapper: Any) -> Any:
        name, _, options = args.transformation.partition("^")
        if name not in MODEL_TRANSFORMATIONS:
            return stock(cls, args, model_wrapper)
        return getattr(textattack_relitc, MODEL_TRANSFORMATIONS[name])(
            model_wrapper, **_options(options)
        )

    return create


def _options(written: str) -> dict[str, Any]:
    """`key=value,...` from the user's own command line, read as TextAttack reads it."""
    try:
        return dict(eval(f"dict({written})", dict(vars(attack_args))))
    except (NameError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(
            f"Cannot read the options {written!r} ({error}). They are Python, so strings need "
            "quotes: \"relitc^editor='untuned'\"."
        ) from error


def constraint_named(written: str) -> Any:
    """A constraint from `NAME` or `NAME^key=value`, as `--constraints` takes them.

    Its options are plain values and no code, since a config file may have named it.
    """
    register()
    name, _, options = written.partition("^")
    check_choice("constraint", name, attack_args.CONSTRAINT_CLASS_NAMES)
    try:
        call: Any = ast.parse(f"dict({options})", mode="eval").body
        given = {each.arg: ast.literal_eval(each.value) for each in call.keywords}
        return pkgutil.resolve_name(attack_args.CONSTRAINT_CLASS_NAMES[name])(**given)
    except (AttributeError, SyntaxError, TypeError, ValueError) as error:
        raise InputError(
            f"Cannot build the constraint {written!r}, whose options must be numbers or quoted "
            f"strings: {error}"
        ) from error


def _attack(stock: Callable[..., Any]) -> Callable[..., Any]:
    @functools.wraps(stock)
    def create(cls: type, args: Any, model_wrapper: Any) -> Any:
        name, _, options = (args.attack_recipe or "").partition("^")
        try:
            if name not in textattack_relitc._RECIPES:
                return _with_records(stock(cls, args, model_wrapper), args)
            recipe = getattr(textattack_relitc, textattack_relitc._RECIPES[name])
            defaults = {
                "seed": args.random_seed,
                "query_budget": args.query_budget,
                "batch_size": args.model_batch_size,
            }
            return recipe.build(
                model_wrapper,
                **{k: v for k, v in defaults.items() if v is not None} | _options(options),
            )
        except InputError as error:
            print(f"textattack-relitc: error: {printable(str(error))}", file=sys.stderr)
            raise SystemExit(2) from error

    return create


def _with_records(attack: Any, args: Any) -> Any:
    """An attack put together from parts or in a file gets our results if it has our goal."""
    goal = attack.goal_function
    if not hasattr(goal, "notes"):
        return attack
    from textattack_relitc.host.attack import RecordingAttack

    if args.query_budget:
        goal.query_budget = args.query_budget
    if type(attack) is attack_args.Attack:
        constraints = attack.pre_transformation_constraints + attack.constraints
        attack = RecordingAttack(goal, constraints, attack.transformation, attack.search_method)
    if args.random_seed != DEFAULT_SEED:
        attack.seed = args.random_seed
    return attack


def _summary(stock: Callable[[Any], None]) -> Callable[[Any], None]:
    @functools.wraps(stock)
    def log_summary(manager: Any) -> None:
        if not manager.results or not all(hasattr(result, "record") for result in manager.results):
            return stock(manager)
        summary = Summary(result.record for result in manager.results)
        rows = [[f"{label}:", value] for label, value in summary.rows()]
        rows += [
            [name, metric.calculate(manager.results)] for name, metric in manager.metrics.items()
        ]
        if manager.enable_advance_metrics:
            for metric in (textattack_relitc.ContentPreservation(), textattack_relitc.Fluency()):
                rows += [
                    [f"{k.capitalize()}:", v] for k, v in metric.calculate(manager.results).items()
                ]
        return manager.log_summary_rows(rows, "Attack Results", "attack_results_summary")

    return log_summary
