"""Lay the course file over the exercises: what its names mean, and each one's rules and points."""

from collections.abc import Iterable, Mapping
from typing import Any

from grader.course.index import ExerciseInfo
from grader.course.settings import ADDED_MODULES, exercise_tables, settings_from
from grader.errors import UsageError, did_you_mean
from grader.workspace import COURSE_FILE

DEFAULT_POINTS = 10


class Rules:
    """`table` is the course file's, and `exercises` are as their definitions have them."""

    def __init__(self, table: dict[str, Any], exercises: Mapping[str, ExerciseInfo]) -> None:
        self._table, self._exercises = table, exercises
        self._homeworks = settings_from(table).homeworks
        self._settings = {each: settings_from(table, each) for each in (None, *self._homeworks)}
        self._modules = list(dict.fromkeys(exercise.module for exercise in exercises.values()))

    def ids(self, names: Iterable[str]) -> set[str]:
        """The exercises that these modules, exercises' names, ids or homeworks stand for."""
        return {key for name in names for key in self._ids_of(name)}

    def of_homework(self, homework: str | None) -> set[str]:
        if not homework:
            return set(self._exercises)
        return {key for name in self._homeworks[homework] for key in self._ids_of(name, False)}

    def _ids_of(self, name: str, may_be_homework: bool = True) -> set[str]:
        """An added module takes no name from the rest of the course."""
        found = {key for key, exercise in self._exercises.items() if name in exercise.names}
        if older := {key for key in found if self._exercises[key].module not in ADDED_MODULES}:
            return older
        if may_be_homework and name in self._homeworks:
            return self.of_homework(name)
        if found:
            return found
        known = [*self._homeworks, *(name for e in self._exercises.values() for name in e.names)]
        hint = did_you_mean(name, known) or f" The modules are: {', '.join(self._modules)}."
        raise UsageError(f"There is no exercise or module `{name}`.{hint}")

    def require_known_names(self) -> None:
        """A name that means nothing, or two things, would be ignored without a word."""
        named = {"points": [*self._settings[None].points[0]]}
        for homework, names in self._homeworks.items():
            if not names or self._homeworks.keys() & {*names} - {*self._modules}:
                raise UsageError(
                    f"{COURSE_FILE}: `homeworks.{homework}` must list exercises or modules."
                )
            named[f"homeworks.{homework}.exercises"] = names
            named[f"homeworks.{homework}.points"] = [*self._settings[homework].points[1]]
        named["exercises"] = list(exercise_tables(self._table))
        for key, names in named.items():
            try:
                self.ids(name for name in names if name != "default")
            except UsageError as error:
                advice = " Exercises of your own must be listed in `definitions`."
                is_built_in = "definitions" not in self._table
                raise UsageError(f"{COURSE_FILE}: `{key}`: {error}{advice * is_built_in}") from None
        unwanted = {*ADDED_MODULES} - {*self._table.get("add_modules", ())}
        usual = {key for key, each in self._exercises.items() if each.module not in unwanted}
        for chosen, settings in self._settings.items():
            near = usual | self.of_homework(chosen) if chosen else usual
            taken = {"default", "score", "comment"}.union(*(self._exercises[k].names for k in near))
            for name in taken.intersection(settings.manual):
                raise UsageError(
                    f"{COURSE_FILE}: `manual`: `{name}` already means something else. Give the "
                    f"written question another name, such as `{name}_essay`."
                )
            known = {n for key in self.of_homework(chosen) for n in self._exercises[key].names}
            for key in settings.points[bool(chosen)].keys() - known - {"default"}:
                cause = f"is not part of {chosen}"
                if key in self._homeworks:
                    cause = f"is a homework; set `default` under [homeworks.{key}.points]"
                raise UsageError(f"{COURSE_FILE}: `points`: `{key}` {cause}.")

    def forbidden_anywhere(self) -> set[str]:
        return {name for settings in self._settings.values() for name in settings.forbid}

    def exercises_in(self, homework: str | None) -> dict[str, ExerciseInfo]:
        """Every exercise, with the `forbid` and `arrays` that hold in this homework."""
        members = {name: self.of_homework(name) for name in self._homeworks}
        tables = [(self.ids([name]), each) for name, each in exercise_tables(self._table).items()]
        tables.sort(key=lambda pair: -len(pair[0]))  # the narrowest comes last, and wins
        ruled = {}
        for key, exercise in self._exercises.items():
            # An exercise from outside this homework keeps the rules under which it was written.
            homes = [name for name in members if homework and key in members[name]]
            shared = self._settings[homework if homework in homes else next(iter(homes), None)]
            own = [table for ids, table in tables if key in ids]
            forbid = [*shared.forbid, *exercise.always_forbid]
            forbid += (name for table in own for name in table.get("forbid", ()))
            arrays = [shared.arrays, *(table["arrays"] for table in own if "arrays" in table)]
            ruled[key] = exercise._replace(
                forbid=list(dict.fromkeys(forbid)), arrays=exercise.always_arrays or arrays[-1]
            )
        return ruled

    def points_in(self, homework: str | None) -> dict[str, int]:
        points = dict.fromkeys(self._exercises, DEFAULT_POINTS)
        for table in self._settings[homework].points:
            for exercise in self._exercises.values():
                for key in ("default", *exercise.names):  # the narrowest wins
                    points[exercise.id] = table.get(key, points[exercise.id])
        return points
