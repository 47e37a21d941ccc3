"""The Project menu."""

from __future__ import annotations

from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QFileDialog

from realmode.computer import export, project_file
from realmode.errors import LoadError, RealmodeError, UsageError
from realmode.language.problems import problem_of
from realmode.studio.bars import Command, Menu
from realmode.studio.groups import bring_to_front
from realmode.studio.parts import Parts
from realmode.studio.settings import SettingsDialog


def menu(studio: Parts) -> Menu:
    bench = studio.bench
    return [
        Command("&Files", partial(bring_to_front, bench.files), "Ctrl+Shift+T"),
        Command("&Outline", partial(bring_to_front, bench.outline), "Ctrl+Shift+O"),
        Command("F&ind in files…", bench.search.offer, "Ctrl+Shift+F"),
        None,
        Command("&Settings…", partial(_change_settings, studio), "Ctrl+,"),
        None,
        Command("&Build a COM or EXE file…", partial(_build, studio, False), "Ctrl+Shift+B"),
        Command("Save a &listing…", partial(_build, studio, True)),
        None,
        Command("&Check my work", partial(_check, studio), "Ctrl+K"),
        Command("Open a &handout…", partial(_open_handout, studio)),
    ]


def _main(studio: Parts) -> Path:
    studio.tabs.share()
    return studio.runner.main()


def _change_settings(studio: Parts) -> None:
    main, folder = _main(studio), studio.project.folder
    if studio.tabs.is_untitled(main):
        raise UsageError("save the file first, since its settings are kept beside it")
    path = project_file.find(main) or project_file.new_place(main, folder)
    dialog = SettingsDialog(studio, path)
    if dialog.exec():
        try:
            project_file.write(path, dialog.settings)
        except OSError as error:
            raise UsageError(f"{path}: {error.strerror}") from None
        studio.runner.stop()
        studio.tabs.edited.emit()
    dialog.deleteLater()


def _build(studio: Parts, is_listing: bool) -> None:
    workspace = studio.tabs.workspace
    named, options = workspace.name_for(_main(studio)), workspace.build_options()
    then = partial(_save, studio, is_listing)
    studio.builder.attempt(export.build, [named], options, then=then)


def _save(studio: Parts, is_listing: bool, built: export.Built | RealmodeError) -> None:
    messages = built.messages if isinstance(built, LoadError) else ()
    if errors := [each for each in messages if each.severity == "error" and each.location]:
        studio.tabs.show_place(problem_of(errors[0], Path()).extent)
        bring_to_front(studio.bench.messages, focus=False)
        raise UsageError("the program cannot be built until its errors are mended")
    if isinstance(built, RealmodeError):
        raise built
    usual = built.usual_path.with_suffix(".lst") if is_listing else built.usual_path
    if studio.tabs.is_untitled(built.program.path):
        usual = studio.tabs.folder() / usual.name
    title = "Save a listing" if is_listing else "Build"
    if not (name := QFileDialog.getSaveFileName(studio, title, str(usual))[0]):
        return
    path = Path(name) if Path(name).suffix else Path(name + usual.suffix)
    if path != Path(name) and path.exists():  # The dialog has not asked about that one.
        raise UsageError(f"{path.name} is there already: choose it by its whole name")
    said = built.save(None, path) if is_listing else built.save(path)
    studio.bench.timeline.tell(". ".join(said or [f"Saved {path}"]) + ".")


def _check(studio: Parts) -> None:
    if studio.checker.path and studio.checker.path.is_file():
        studio.checker.check()
        bring_to_front(studio.bench.checks)
    else:
        _open_handout(studio)


def _open_handout(studio: Parts) -> None:
    _main(studio)  # There must be something to check.
    folder, kinds = str(studio.tabs.folder()), "Handouts (*.toml);;All files (*)"
    if name := QFileDialog.getOpenFileName(studio, "Open the teacher's handout", folder, kinds)[0]:
        studio.checker.use(Path(name))
        _check(studio)
