import csv
import io
import pickle
import wave

import numpy as np
import pandas as pd
import pytest
import soundfile

from peaslab.common import InputError
from peaslab.environments import Clip, LabelledData, check
from peaslab.environments.builtin.datasets import clips

ROWS = [(f'Wash car {n}, "please"; now', "wash") for n in range(6)]
ROWS += [(f"Park it in bay {n} for Zoë", "park") for n in range(6)]
TONE = 0.5 * np.sin(np.arange(2000) / 5)


def everything(world):
    parts = world.training, world.testing
    return sorted((each.text, label) for part in parts for each, label in zip(*part, strict=True))


def table(rows, separator=","):
    csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
    return text.getvalue()


def saved(folder, text, name="orders.csv"):
    (folder / name).write_text(text, encoding="utf-8", newline="")
    return folder / name


@pytest.mark.parametrize(
    "text",
    [
        table(ROWS),
        "\ufeff" + table([("text", "label"), *ROWS], ";"),
        "Orders\n\n" + table([("text", "label"), *ROWS], "\t"),
        table([row[::-1] for row in ROWS]),
        table([("label", "text"), *(row[::-1] for row in ROWS)], "|"),
        table([("id", "text", "label"), *((n, *row) for n, row in enumerate(ROWS))]),
    ],
)
def test_a_table_of_sentences_is_read_however_it_was_saved(text, tmp_path):
    assert everything(LabelledData.from_file(saved(tmp_path, text))) == sorted(ROWS)


def test_a_stray_quotation_mark_swallows_no_rows(tmp_path):
    rows = [('"Wash it all now', "wash"), *ROWS]
    tabs = "".join(f"{label}\t{text}\n" for text, label in rows)
    assert everything(LabelledData.from_file(saved(tmp_path, tabs))) == sorted(rows)
    commas = table(row[::-1] for row in ROWS) + 'wash,"Wash it all\npark,Park it now\n'
    with pytest.raises(InputError, match="quotation mark"):
        LabelledData.from_file(saved(tmp_path, commas))


def test_a_sentence_that_starts_with_a_hash_is_not_a_comment(tmp_path):
    rows = [*ROWS, ("# 1 in the queue", "wash")]
    text = "# a comment\n" + table(rows)
    assert everything(LabelledData.from_file(saved(tmp_path, text))) == sorted(rows)


def test_sentences_beside_other_columns_must_be_named(tmp_path):
    file = saved(tmp_path, table([("stars", "order", "place"), *((3, *row) for row in ROWS)]))
    with pytest.raises(InputError, match="text='order'"):
        LabelledData.from_file(file)
    assert everything(LabelledData.from_file(file, text="order")) == sorted(ROWS)


def test_a_column_of_a_few_phrases_is_still_categories(tmp_path):
    file = saved(tmp_path, "colour,ripe\n" + "dark red,yes\nlight green,no\n" * 20)
    assert LabelledData.from_file(file).names == ("colour_dark_red", "colour_light_green")


def test_a_second_file_gives_the_test_rows(tmp_path):
    held = saved(tmp_path, "Wash it now,wash\nPark it now,park\n", "test.csv")
    world = LabelledData.from_file(saved(tmp_path, table(ROWS)), test=held)
    assert [each.text for each in world.percepts()] == ["Wash it now", "Park it now"]
    assert len(world.training.labels) == len(ROWS)


def test_lists_and_data_frames_give_the_same_world():
    frame = pd.DataFrame(ROWS, columns=["text", "label"])
    for inputs in (list(frame.text), frame.text, frame[["text"]], np.array(list(frame.text))):
        world = LabelledData(inputs, frame.label)
        assert everything(world) == sorted(ROWS)
    assert world.peas.sensors == ("text",)
    check(world)


@pytest.mark.parametrize("gap", [None, float("nan"), " "])
def test_a_missing_sentence_is_refused_or_dropped(gap):
    texts, labels = zip(*ROWS, (gap, "wash"), strict=True)
    with pytest.raises(InputError, match=r"inputs\[12\] is empty"):
        LabelledData(texts, labels)
    assert everything(LabelledData(texts, labels, missing="drop")) == sorted(ROWS)


def test_copies_of_a_sentence_stay_on_one_side():
    texts, labels = zip(*(ROWS * 5 + [(t.upper(), label) for t, label in ROWS]), strict=True)
    world = LabelledData(texts, labels)
    seen = {each.text.lower() for each in world.training.inputs}
    assert seen.isdisjoint(each.text.lower() for each in world.percepts())


def test_a_clip_has_the_samples_that_the_standard_library_wrote(tmp_path):
    with wave.open(str(tmp_path / "a.wav"), "wb") as file:
        file.setparams((1, 2, 8000, 0, "NONE", ""))
        file.writeframes(np.array([0, 16384, -32768], "<i2").tobytes())
    clip = Clip.from_file(tmp_path / "a.wav")
    assert (clip.samples.tolist(), clip.rate) == ([0, 0.5, -1], 8000)
    assert pickle.loads(pickle.dumps(clip)) in {clip}


@pytest.mark.parametrize("form", ["PCM_U8", "PCM_24", "PCM_32", "FLOAT", "ULAW"])
def test_every_sample_format_gives_the_same_wave(form, tmp_path):
    soundfile.write(tmp_path / "a.wav", np.c_[TONE, TONE], 44100, form)
    assert Clip.from_file(tmp_path / "a.wav").samples == pytest.approx(TONE, abs=0.02)


def test_a_bad_sound_file_is_named(tmp_path, monkeypatch):
    with pytest.raises(InputError, match=r"a\.wav: this is not a sound file"):
        Clip.from_file(saved(tmp_path, "RIFF nonsense", "a.wav"))
    soundfile.write(tmp_path / "b.wav", [], 8000)
    with pytest.raises(InputError, match=r"b\.wav: .* no samples"):
        Clip.from_file(tmp_path / "b.wav")
    monkeypatch.setattr(clips, "MAX_SAMPLES", 1000)
    soundfile.write(tmp_path / "c.wav", TONE, 8000)
    with pytest.raises(InputError, match="over 1,000 samples"):
        Clip.from_file(tmp_path / "c.wav")


def record(folder, pattern):
    for n, label in enumerate(["go", "stop"] * 4):
        file = folder / pattern.format(label=label, n=n, who="ab"[n // 4])
        file.parent.mkdir(parents=True, exist_ok=True)
        soundfile.write(file, TONE / (n + 1), 8000)


@pytest.mark.parametrize(
    "pattern",
    ["{label}_{who}_{n}.wav", "{label}/{n}.WAV", "{label} ({n}).wav", "all/{label}{n}.wav"],
)
def test_a_folder_is_labelled_by_its_subfolders_or_names(pattern, tmp_path):
    record(tmp_path, pattern)
    saved(tmp_path, "", "._go_1.wav")
    world = LabelledData.from_file(tmp_path)
    assert (world.actions, len(world.testing.labels)) == (("go", "stop"), 2)
    check(world)


def test_a_pattern_holds_back_one_speaker(tmp_path):
    record(tmp_path, "{label}_{who}_{n}.wav")
    world = LabelledData.from_file(tmp_path, test="*_b_*")
    assert set(world.percepts()) == set(map(Clip.from_file, tmp_path.glob("*_b_*")))
    assert set(world.training.inputs) == set(map(Clip.from_file, tmp_path.glob("*_a_*")))
    with pytest.raises(InputError, match="fits 0 of the 8 clips"):
        LabelledData.from_file(tmp_path, test="*_c_*")
