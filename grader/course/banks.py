"""Where banks come from: the cache, the course's own folders, or a packed course."""

import contextlib
import copy
import json
import os
import time
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from grader.bank.model import Bank
from grader.course.course import STARTERS_FILE, Course
from grader.course.index import ExerciseInfo
from grader.errors import GraderFault, UsageError
from grader.storage import cache_folder, digest, write_atomically, write_cached

OFFICIAL_FOLDER = ".grader"
HANDED_OUT_FOLDER = "practice-cases"  # holds no secret, so it goes wherever the course goes
_KEEP_CACHED_SECONDS = 90 * 24 * 3600

Progress = Callable[[int, int], None]  # how many are done, of how many


class Undrawable(GraderFault):
    """Its arguments are an exercise's id, and why its bank could not be made."""

    def __str__(self) -> str:
        return ": ".join(self.args)


class Banks:
    """Practice banks for a seed, or the official banks. A packed course has just its own.

    Hypothesis draws differently from one release to the next. So once an exercise has been handed
    out, its practice inputs are those of the copy that the course keeps, for seed 0.

    An exercise's secret cases are drawn anew each time that they have been revealed. The draws
    are numbered from 0, and every one is kept.
    """

    def __init__(self, course: Course, seed: int = 0, official: bool = False) -> None:
        if course.is_packed and seed:
            raise UsageError("--seed needs the full course; this copy holds ready-made cases only.")
        self.course = course
        self.seed = seed
        self.is_official = official and not course.is_packed
        own = course.root / ("banks" if course.is_packed else f"{OFFICIAL_FOLDER}/banks")
        self.folder = own if course.is_packed or official else cache_folder() / "banks"
        self.secret = _secret_in(self.folder.parent) if self.is_official else None
        self._loaded: dict[str, Bank] = {}
        self._given: dict[str, Bank | None] = {}
        self._revealed = course.root / OFFICIAL_FOLDER / "revealed"  # an empty file for each draw
        self._draws: dict[str, int] = defaultdict(int)
        for path in self._revealed.glob("*") if self.is_official else ():
            exercise, _, draw = path.name.rpartition("-")
            if draw.isdecimal():
                self._draws[exercise] = max(self._draws[exercise], int(draw) + 1)

    def keep(self, draws: Mapping[str, int]) -> None:
        """Use the draws that `reveal` returned for these same results. Call this before loading."""
        self._draws |= draws

    def reveal(self) -> dict[str, int]:
        """Retire the selected exercises' secret cases. Returns the draws in use, for `keep`."""
        if not self.is_official:
            return {}
        self.retire({exercise.id: self._draws[exercise.id] for exercise in self.course.selected})
        in_use = self.course.with_needs(self.course.selected)
        return {each.id: self._draws[each.id] for each in in_use}

    def retire(self, draws: Mapping[str, int]) -> None:
        """Banks that are opened from now on pass over these draws."""
        for exercise, draw in draws.items():
            write_atomically(self._revealed / f"{exercise}-{draw}", b"")

    def path(self, exercise: ExerciseInfo) -> Path:
        if self.course.is_packed or self.is_official:
            return self._path_of_draw(exercise, self._draws[exercise.id])
        given = self._handed_out(exercise)
        inputs = given.practice_id if given else self.seed
        return self.folder / f"{exercise.id}-{inputs}-{exercise.key}.bank"

    def _handed_out(self, exercise: ExerciseInfo) -> Bank | None:
        if exercise.id not in self._given:
            is_kept = not (self.seed or self.course.is_packed)
            self._given[exercise.id] = self._find_handed_out(exercise) if is_kept else None
        return self._given[exercise.id]

    def _find_handed_out(self, exercise: ExerciseInfo) -> Bank | None:
        return _first_bank(exercise, self.course.root / HANDED_OUT_FOLDER)

    def _path_of_draw(self, exercise: ExerciseInfo, draw: int) -> Path:
        return self.folder / (f"{exercise.id}-{draw}.bank" if draw else f"{exercise.id}.bank")

    def for_solutions(self) -> "Banks":
        """The same banks, in a course whose rules for students are lifted."""
        banks = copy.copy(self)
        banks.course = self.course.for_solutions()
        return banks

    def private_paths(self) -> list[Path]:
        """What student code must not be able to read."""
        official = self.course.root / OFFICIAL_FOLDER
        one_per_folder = {path.parent: path for path in self.course.solutions.values()}
        banks = [self.folder, self.course.root / HANDED_OUT_FOLDER, official / "banks"]
        return [*banks, official / "secret", *one_per_folder.values()]

    def __getitem__(self, exercise: ExerciseInfo) -> Bank:
        if not self._load(exercise):
            self.build(exercise)
        return self._loaded[exercise.id]

    def prepare(self, exercises: Iterable[ExerciseInfo], progress: Progress | None = None) -> None:
        """Build the banks that are missing or out of date, on all cores."""
        missing = [exercise for exercise in exercises if not self._load(exercise)]
        if not missing:
            return
        from grader.parallel import in_parallel

        self.course.definitions()  # imported once, before the fork
        if progress:
            progress(0, len(missing))
        for done, data in enumerate(in_parallel(self._try_building, missing), 1):
            if data:
                self._keep_built(Bank(data))
            if progress:
                progress(done, len(missing))
        if not self.is_official:
            _forget_old(self.folder)

    def _try_building(self, exercise: ExerciseInfo) -> dict[str, Any] | None:
        with contextlib.suppress(GraderFault):  # raised again when this exercise is graded
            return self._built(exercise).data
        return None

    def build(self, exercise: ExerciseInfo) -> None:
        self._keep_built(self._built(exercise))

    def _keep_built(self, bank: Bank) -> None:
        path = self.path(self.course.exercises[bank.id])
        if self.is_official:
            write_atomically(path, bank.to_bytes(), mode=0o600)
        else:
            write_cached(path, bank.to_bytes())
        self._loaded[bank.id] = bank

    def _built(self, exercise: ExerciseInfo) -> Bank:
        from grader.bank.staff.build import build_bank

        definitions = self.course.definitions()
        path, draw = self.path(exercise), self._draws[exercise.id]
        earlier = (self._path_of_draw(exercise, each) for each in range(draw))
        revealed = [Bank.load(each) for each in earlier if each.exists()]
        stored = []
        if self.is_official and path.exists():
            stored = Bank.load(path).batches
        elif self.is_official:
            stored = (revealed[-1] if revealed else Banks(self.course)[exercise]).practice
        given = self._handed_out(exercise)
        try:
            with self.course.at_home():
                bank = build_bank(
                    definitions[exercise.id],
                    self.seed,
                    siblings=list(definitions.values()),
                    secret=f"{self.secret} {draw}" if draw else self.secret,
                    revealed=revealed,
                    stored=[*stored, *(given.practice if given else ())],
                    key=exercise.key,
                )
        except Exception as error:
            why = f"its cases could not be drawn: {type(error).__name__}: {error}"
            text = str(error) if isinstance(error, GraderFault) else why
            if given:
                text += " If its inputs have changed since it was handed out, run `grader handout`."
            raise Undrawable(exercise.id, text) from error
        if given and given.practice_id != bank.practice_id:  # a check has come or gone since
            bank.data["follows"] = given.practice_id
        return bank

    def _load(self, exercise: ExerciseInfo) -> bool:
        if exercise.id in self._loaded:
            return True
        given = self._handed_out(exercise)
        is_ready = given and given.key == exercise.key and not self.is_official
        try:
            bank = given if is_ready else Bank.load(self.path(exercise))
        except FileNotFoundError:
            return False
        except (UsageError, OSError):
            if self.course.is_packed or self.is_official:
                raise
            return False  # the cache can always be made again
        if not bank or bank.key != exercise.key:
            return False
        if given and given.practice_id not in (bank.practice_id, bank.data.get("follows")):
            return False
        self._loaded[exercise.id] = bank
        return True


class NextKit(Banks):
    """The practice banks that `handout` would give out now.

    An exercise keeps its inputs through upgrades of the grader, until its author changes it.
    """

    def __init__(self, course: Course, kit: Path | None = None) -> None:
        super().__init__(course)
        self._kept = course.root / HANDED_OUT_FOLDER
        self._sources = [self._kept]
        if not self._kept.exists():  # then these tell what students have, or are graded on
            self._sources = [kit / "grader/packed/banks"] if kit else []
            self._sources.append(course.root / OFFICIAL_FOLDER / "banks")

    def _find_handed_out(self, exercise: ExerciseInfo) -> Bank | None:
        bank = _first_bank(exercise, *self._sources)
        # A key ends in a digest of the course's own files. Before 0.3.0, it had no such part.
        if not bank or not exercise.key.endswith(bank.key.partition(".")[2]):
            return None
        # An official bank lends only its practice inputs, and is never handed out itself.
        has_secrets = len(bank.practice) < len(bank.batches)
        return Bank(bank.data | {"key": ""}) if has_secrets else bank

    def record(self) -> list[str]:
        """Keep the banks in the course. Returns the exercises whose kept inputs have changed."""
        changed = []
        for exercise in self.course.with_needs(self.course.selected):
            old, new = _first_bank(exercise, self._kept), self[exercise]
            if old and old.practice_id != new.practice_id:
                changed.append(exercise.id)
            if not old or old.data != new.data:
                write_atomically(self._kept / f"{exercise.id}.bank", new.to_bytes())
        if self.course.starters:  # students keep a stub after the course has changed it
            write_atomically(self.course.root / STARTERS_FILE, json.dumps(self.course.starters))
        write_atomically(self._kept / ".gitattributes", "*.bank binary\n")
        return changed


def handed_out(course: Course) -> list[str]:
    """The ids of the exercises that the course's kits were given."""
    return [path.stem for path in (course.root / HANDED_OUT_FOLDER).glob("*.bank")]


def _first_bank(exercise: ExerciseInfo, *folders: Path) -> Bank | None:
    paths = (folder / f"{exercise.id}.bank" for folder in folders)
    return next((Bank.load(path) for path in paths if path.exists()), None)


def secret_id(secret: str) -> str:
    """Tells secrets apart without giving one away."""
    return digest(f"id of {secret}", 16)


def _secret_in(folder: Path) -> str:
    """The secret that the stored banks were drawn from. They would outlive a change of it."""
    path, drawn_from = folder / "secret", folder / "banks" / "secret-id"
    if not drawn_from.exists():
        write_atomically(drawn_from, secret_id(_made_or_read(path)))
    if not path.exists() or secret_id(_made_or_read(path)) != drawn_from.read_text("utf-8").strip():
        raise UsageError(
            f"{path} is missing or has changed since the secret cases were drawn. Restore it, or "
            f"delete {drawn_from.parent} to draw new cases."
        )
    return _made_or_read(path)


def _made_or_read(path: Path) -> str:
    folder = path.parent
    if not path.exists():
        folder.mkdir(mode=0o700, exist_ok=True)
        write_atomically(folder / ".gitignore", "*\n")
        candidate = folder / f"secret.{os.getpid()}"
        write_atomically(candidate, os.urandom(32).hex() + "\n", mode=0o600)
        try:
            os.link(candidate, path)  # of two graders that start at once, one wins
        except OSError:  # the other one did, or this file system has no links
            if not path.exists():
                candidate.replace(path)
        candidate.unlink(missing_ok=True)
    if secret := path.read_text(encoding="utf-8-sig").strip():
        return secret
    raise UsageError(f"{path} is empty. Restore it, or delete it to make a new secret.")


def _forget_old(folder: Path) -> None:
    for path in folder.glob("*"):
        with contextlib.suppress(OSError):
            status = path.stat()
            if time.time() - max(status.st_atime, status.st_mtime) > _KEEP_CACHED_SECONDS:
                path.unlink()
