"""What a model keeps of each class besides its weights: pictures to show, and references to compare with."""

import shutil
import string
from functools import cache
from pathlib import Path

import numpy as np
import torch

from fontid.arrays import Floats, Integers, Pixels
from fontid.locating.recogniser import Recogniser
from fontid.model.network import Network
from fontid.terminal import track
from fontid.training.cache import cached_folder
from fontid.training.drawn.atlas import stamps
from fontid.training.drawn.corpus import Corpus
from fontid.training.drawn.maker import WindowMaker
from fontid.training.drawn.pieces import cut_lines
from fontid.training.drawn.subjects import PicturedFace, Subject
from fontid.training.parallel import parallel_map
from fontid.typefaces.alphabet import Alphabet, Letter, encode_ink
from fontid.typefaces.drawing import BLANK, Bitmap, compose, draw_text
from fontid.typefaces.faces import Face
from fontid.typefaces.probes import probe_windows, reference_embeddings
from fontid.typefaces.scripts import LATIN, SCRIPTS
from fontid.typefaces.specimens import SIZE, Picture, write_pictures

_FACES_PER_PROCESS = 400
# A pictured face has no probes, so its reference is the mean of this many lightly damaged windows.
_PICTURED_WINDOWS = 24
# Its specimen has the first of these words that its letters can spell.
_WORDS = (  # noqa: SIM905
    "Ragged Quays Garden Stories Train Market ragged garden stories train notes river listen to one "
    "RAGGED GARDEN STORIES TRAIN NOTES ONE 27 2019"
).split()
_SPECIMEN_LETTERS = 12
_MOST_LINES_READ, _CLEAR = 12, 0.9
# The rise of tall letters above the baseline, in ems.
_ASCENT = 0.72


def add_pictures(folder: Path, corpus: Corpus) -> None:
    subjects = [corpus.subjects[number] for number in corpus.shown]
    owners = [corpus.labels[number] for number in corpus.shown]

    def build(cache_folder: Path) -> None:
        drawn = track(
            parallel_map(_picture, subjects, _FACES_PER_PROCESS), "Drawing specimens", len(subjects)
        )
        pictures = (
            Picture(owner, s.face.style, *picture) for owner, s, picture in zip(owners, subjects, drawn)
        )
        write_pictures(cache_folder, pictures)

    for path in cached_folder("specimens", (stamps(subjects), owners), build).glob("*.zip"):
        shutil.copyfile(path, folder / path.name)


def embed_references(network: Network, corpus: Corpus, maker: WindowMaker) -> tuple[Floats, Integers]:
    rows, owners = [], []
    for number in track(corpus.shown, "Embedding fonts", len(corpus.shown)):
        face, script, _ = corpus.subjects[number]
        if isinstance(face, Face):
            own = reference_embeddings(
                network.read(probe_windows(face, script, network.input)).embeddings, script
            )
        else:
            windows = maker.texts(torch.tensor([number] * _PICTURED_WINDOWS), 1, gently=True).numpy()
            own = reference_embeddings(network.read(windows).embeddings, None)
        rows.append(own)
        owners += [corpus.labels[number]] * len(own)
    return np.concatenate(rows), np.array(owners)


def _picture(subject: Subject) -> tuple[bool, bytes]:
    """Return whether it is an alphabet, and its bytes."""
    face, script, _ = subject
    if isinstance(face, PicturedFace):
        return False, encode_ink(_specimen_from_letters(face))
    if script == LATIN:
        return True, Alphabet.of(face.open(), SIZE).to_bytes()
    return False, encode_ink(draw_text(face.open(), SCRIPTS[script].specimen, SIZE))


def _specimen_from_letters(face: PicturedFace) -> Pixels:
    """Spell our own words, since the pictures' words belong to their documents."""
    letters = Alphabet({" ": Letter(BLANK, SIZE / 4)})
    unread: list[Bitmap] = []
    for _, (picture, pieces) in zip(range(_MOST_LINES_READ), cut_lines(face, _ASCENT * SIZE)):
        unread += [piece.bitmap for piece in pieces]
        seen = _recogniser().read(picture)
        inked = [index for index, letter in enumerate(seen.text) if letter != " "]
        if len(inked) != len(pieces):
            continue
        # Only a letter inside a word has its own spacing on both sides.
        for index, piece in zip(inked, pieces):
            letter, tight = seen.text[index], " " not in seen.text[max(index - 1, 0) : index + 2]
            if seen.clarity[index] > _CLEAR and (tight or letter not in letters):
                snug = Letter(piece.bitmap._replace(left=0), piece.bitmap.coverage.shape[1] + 1)
                letters[letter] = Letter(*piece) if tight else snug
    text = ""
    for word in _WORDS:
        if len(text) < _SPECIMEN_LETTERS and set(word) <= set(letters) and word.lower() not in text.lower():
            text += word + " "
    spare = [
        letter for letter in string.ascii_letters + string.digits if letter in letters and letter not in text
    ]
    drawn = letters.draw(text + "".join(spare[: max(_SPECIMEN_LETTERS - len(text), 0)]))
    if drawn is not None:
        return drawn
    # Joined scripts do not come apart into letters, so their pieces are shown out of order.
    chosen = sorted(unread, key=lambda bitmap: bitmap.coverage.shape[1])[len(unread) // 3 :][
        :_SPECIMEN_LETTERS:2
    ]
    lefts = np.cumsum([0] + [bitmap.coverage.shape[1] + 2 for bitmap in chosen]).tolist()
    return compose([bitmap._replace(left=left) for bitmap, left in zip(chosen, lefts)])


@cache
def _recogniser() -> Recogniser:
    return Recogniser(threads=1)
