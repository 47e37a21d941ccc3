"""The PC's screen, with its keyboard and mouse."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QEvent, QPoint, QPointF, QRect, QRectF, QSize, Qt, QTimer
from PySide6.QtGui import (
    QColor,
    QContextMenuEvent,
    QFocusEvent,
    QImage,
    QKeyEvent,
    QKeySequence,
    QMouseEvent,
    QPainter,
    QPaintEvent,
    QPen,
    QResizeEvent,
)
from PySide6.QtWidgets import QMenu, QWidget

from bios.keymap import NAMED_KEYS
from emu.events import KeyEvent, MouseEvent
from realmode.errors import UsageError
from realmode.studio import keys, theme
from realmode.studio.runner import Runner
from realmode.studio.widgets import having

_OWN_KEYS = ("f6", "f7", "f8", "f9")  # these stay the studio's while the program runs
ENLARGE_KEY = "Ctrl+F11"  # and so does this
_BUTTONS = {
    Qt.MouseButton.LeftButton: 1,
    Qt.MouseButton.RightButton: 2,
    Qt.MouseButton.MiddleButton: 4,
}
_ARROWS = {"left": (-1, 0), "right": (1, 0), "up": (0, -1), "down": (0, 1)}
_MOVES = {NAMED_KEYS[name]: QPoint(*step) for name, step in _ARROWS.items()}
BEZEL = "#0c0d10"
EDGE = 2  # around the picture
TEXT_SIZE = QSize(640, 400)
_SHARP_ENOUGH = 0.85  # It gives up the rest of its width to have whole pixels.
_NARROW = 400  # pixels; in less, text would be too small, so its empty columns are left out
_FEWEST_COLUMNS = 26
_CALM_MS = 80  # less than a cursor's blink
_MOST_BLENDED = 2  # enlarged further than this, uneven pixels are not noticed
_SHAPES = 4 / 3, 8 / 5  # a monitor's, and that of square pixels in most modes


def _fitted(image: QImage, size: QSize) -> QImage:
    """Pixels are first enlarged a whole number of times, so that only their seams are blended."""
    across, down = -(-size.width() // image.width()), -(-size.height() // image.height())
    if across > _MOST_BLENDED:
        return image.scaled(size)
    whole = image.scaled(image.width() * across, image.height() * down)
    return whole.scaled(size, mode=Qt.TransformationMode.SmoothTransformation)


class ScreenPane(QWidget):
    def __init__(self, runner: Runner) -> None:
        super().__init__()
        having(self, focusPolicy=Qt.FocusPolicy.StrongFocus, mouseTracking=True)
        self.setAccessibleName("The program's screen")
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self.setMinimumSize(200, 125)
        self.image = self._fitted = QImage()
        self.chosen: QPoint | None = None  # in the frame, while the program stands still
        self._runner = runner
        self._key: object = None
        self._cell = QSize(1, 1)
        self._held: dict[int, int] = {}  # the scan code that was sent, by the host's key
        self._is_cut = False
        self._is_rough = False  # while pictures come quickly, they are scaled the cheap way
        self._calm = QTimer(self, singleShot=True, interval=_CALM_MS)
        self._calm.timeout.connect(self._refine)
        runner.drawn.connect(self._draw)
        runner.started.connect(self._clear)

    def _clear(self) -> None:
        self.image, self._key, self.chosen, self._is_cut = QImage(), None, None, False
        self.update()

    def resizeEvent(self, event: QResizeEvent) -> None:
        self._key = None
        self._draw()

    def _refine(self) -> None:
        if self._is_rough:
            self._is_rough = False
            self.update()

    def _draw(self) -> None:
        debugger = self._runner.still
        if debugger is None:
            return
        from video.render import render  # with numpy, which the studio starts without

        if debugger.moving and self.chosen is not None:
            self.chosen = None
            self.update()
        bios = debugger.computer.bios
        is_blank = bios.mouse.cursor_shown and debugger.moving
        shape = Qt.CursorShape.BlankCursor if is_blank else Qt.CursorShape.ArrowCursor
        if shape != self.cursor().shape():
            self.setCursor(shape)
        if (key := bios.video.frame_key()) != self._key:
            self._key, frame = key, render(key)
            self._is_cut = bool(key.lettering) and self.width() < _NARROW
            if self._is_cut:
                columns = frame.max(axis=(0, 2)).nonzero()[0]
                used = max(_FEWEST_COLUMNS, columns[-1] // 8 + 2 if len(columns) else 0)
                frame = frame[:, : 8 * used]
            height, width, _ = frame.shape
            if QSize(width, height) != self.image.size():
                self.chosen = None
            image = QImage(frame.tobytes(), width, height, 3 * width, QImage.Format.Format_RGB888)
            self.image = image.convertToFormat(QImage.Format.Format_RGB32)
            self._fitted, self._is_rough = QImage(), self._calm.isActive() and debugger.moving
            self._calm.start()
            self._cell = QSize(8, key.layout.row_height) if key.lettering else QSize(1, 1)
            self.update()

    @property
    def picture(self) -> QRect:
        room = self.rect().adjusted(EDGE, EDGE, -EDGE, -EDGE)
        is_4_by_3 = self.image.width() * 3 == self.image.height() * 4
        widest = _SHAPES[0] if is_4_by_3 else _SHAPES[1]
        shape = min(max(room.width() / room.height(), _SHAPES[0]), widest)
        if self._is_cut:
            shape = self.image.width() / max(1, self.image.height())
        width = min(room.width(), round(room.height() * shape))
        box = QRect(0, 0, width, round(width / shape))
        own = self.image.size()
        if own.width() and (self._is_cut or own.width() / own.height() in _SHAPES):
            ratio = self.devicePixelRatioF()
            times = min(room.width() * ratio // own.width(), room.height() * ratio // own.height())
            if times * own.width() / ratio >= _SHARP_ENOUGH * width:
                box.setSize(own * (times / ratio))
        box.moveCenter(room.center())
        return box

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(event.rect(), QColor(BEZEL))
            if self.image.isNull():
                painter.setPen(QColor(theme.DARK.muted))
                text = "Your program's screen will be here.\n\nF9 runs it, and F7 steps through it."
                flags = Qt.AlignmentFlag.AlignCenter | Qt.TextFlag.TextWordWrap
                painter.drawText(self.rect(), flags, text)
            else:
                self._paint_picture(painter)
            if self.hasFocus():
                painter.setPen(QPen(QColor(theme.current().accent), 2))
                painter.drawRect(self.rect().adjusted(1, 1, -1, -1))

    def _paint_picture(self, painter: QPainter) -> None:
        box, image = self.picture, self.image
        size = box.size() * self.devicePixelRatioF()
        if self._is_rough:
            painter.setRenderHint(
                QPainter.RenderHint.SmoothPixmapTransform, size.width() < image.width()
            )
        elif self._fitted.size() != size:
            self._fitted = _fitted(image, size)
        painter.drawImage(box, image if self._is_rough else self._fitted)
        if self.chosen is not None:
            across, down = box.width() / image.width(), box.height() / image.height()
            corner = QPointF(self.chosen.x() * across, self.chosen.y() * down) + box.topLeft()
            mark = QRectF(
                corner.x(), corner.y(), self._cell.width() * across, self._cell.height() * down
            )
            for colour, gap in (("#000000", 4), (theme.DARK.warning, 2)):
                painter.setPen(QPen(QColor(colour), 2))
                painter.drawRect(mark.adjusted(-gap, -gap, gap, gap))

    # The mouse

    def _in_frame(self, position: QPoint) -> QPoint:
        box = self.picture
        x = (position.x() - box.left()) * self.image.width() // box.width()
        return self._inside(
            QPoint(x, (position.y() - box.top()) * self.image.height() // box.height())
        )

    def _inside(self, point: QPoint) -> QPoint:
        x, y = min(point.x(), self.image.width() - 1), min(point.y(), self.image.height() - 1)
        return QPoint(max(x, 0), max(y, 0))

    def _choose(self, point: QPoint) -> None:
        x, y = point.x(), point.y()
        self.chosen = QPoint(x - x % self._cell.width(), y - y % self._cell.height())
        self.update()

    def _on_mouse(self, event: QMouseEvent) -> None:
        point = self._in_frame(event.position().toPoint())
        buttons = sum(bit for button, bit in _BUTTONS.items() if event.buttons() & button)
        if self._runner.is_moving:
            self._runner.send(MouseEvent(point.x(), point.y(), buttons))
        elif buttons and not self.image.isNull():
            self._choose(point)

    mousePressEvent = mouseReleaseEvent = mouseMoveEvent = _on_mouse

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self._runner.is_moving or self.image.isNull():
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.addAction("&Who wrote this?\tAlt+W", self.ask_who_wrote)
        menu.popup(event.globalPos())

    def ask_who_wrote(self) -> None:
        if self.chosen is None:
            raise UsageError(
                "pause, then choose a place on the screen with a click or the arrow keys"
            )
        x, y = self.chosen.x(), self.chosen.y()
        self._runner.move(lambda debugger: debugger.go_to_last_drawing(x, y))

    # The keyboard

    def event(self, event: QEvent) -> bool:
        """A running program gets Tab and the menus' shortcuts too."""
        if isinstance(event, QKeyEvent) and self._runner.is_moving and (key := keys.pressed(event)):
            is_own = key.scan_code in map(NAMED_KEYS.get, _OWN_KEYS)
            is_own |= QKeySequence(event.keyCombination()) == QKeySequence(ENLARGE_KEY)
            if event.type() == QEvent.Type.ShortcutOverride and not is_own:
                event.accept()
                return True
            if event.type() == QEvent.Type.KeyPress:
                self.keyPressEvent(event)
                return True
        return super().event(event)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        key = keys.pressed(event)
        if key is None or self.image.isNull():
            return
        if key.scan_code in _MOVES and not self._runner.is_moving:
            step = _MOVES[key.scan_code] * (
                8 if event.modifiers() & Qt.KeyboardModifier.ShiftModifier else 1
            )
            step = QPoint(step.x() * self._cell.width(), step.y() * self._cell.height())
            self._choose(QPoint() if self.chosen is None else self._inside(self.chosen + step))
            return
        self._held[event.nativeScanCode() or event.key()] = key.scan_code
        self._runner.send(key)

    def keyReleaseEvent(self, event: QKeyEvent) -> None:
        place = event.nativeScanCode() or event.key()
        if place in self._held and not event.isAutoRepeat():
            self._runner.send(KeyEvent(self._held.pop(place), False))

    def focusOutEvent(self, event: QFocusEvent) -> None:
        while self._held:
            self._runner.send(KeyEvent(self._held.popitem()[1], False))
        super().focusOutEvent(event)

    def own_keys(self) -> dict[str, Callable[[], None]]:
        """A way to press each of the keys that the studio keeps for itself."""

        def strike(code: int) -> None:
            self._runner.send(KeyEvent(code, True))
            self._runner.send(KeyEvent(code, False))

        return {name.upper(): partial(strike, NAMED_KEYS[name]) for name in _OWN_KEYS}
