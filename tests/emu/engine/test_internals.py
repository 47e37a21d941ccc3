"""A build of Unicorn whose private fields lie elsewhere is refused before it runs a program."""

import ctypes

import pytest

from emu.engine import internals
from emu.engine.unicorn import Engine, EngineError
from emu.machine import Machine


def with_the_count_kept_elsewhere(monkeypatch):
    start = Engine.start
    monkeypatch.setattr(Engine, "start", lambda self, at, _, until: start(self, at, 100, until))


def with_the_end_kept_elsewhere(monkeypatch):
    start = Engine.start
    monkeypatch.setattr(Engine, "start", lambda self, at, count, until: start(self, at, count, 99))


def with_the_exits_kept_elsewhere(monkeypatch):
    monkeypatch.setattr(Engine, "list_exits", lambda self: None)


def with_another_field_among_the_registers(monkeypatch):
    context_transfer = Engine.context_transfer

    def shifted(self):
        context, save, apply = context_transfer(self)
        return ctypes.create_string_buffer(context[:200] + bytes(8) + context[200:]), save, apply

    monkeypatch.setattr(Engine, "context_transfer", shifted)


@pytest.mark.parametrize(
    "build",
    [
        with_the_count_kept_elsewhere,
        with_the_end_kept_elsewhere,
        with_the_exits_kept_elsewhere,
        with_another_field_among_the_registers,
    ],
)
def test_an_unknown_layout_is_refused(monkeypatch, build):
    build(monkeypatch)
    with pytest.raises(EngineError, match="this build of Unicorn is not supported"):
        Machine()


def test_a_stale_mark_in_the_contexts_header_is_not_taken_for_eax(monkeypatch):
    transfer = Engine.context_transfer

    def with_a_stale_mark(engine):
        context, *calls = transfer(engine)
        context[24:28] = internals._MARK.to_bytes(4, "little")  # in last_block, which nothing sets
        return context, *calls

    monkeypatch.setattr(Engine, "context_transfer", with_a_stale_mark)
    assert not internals.HiddenState(Engine()).protected_mode
