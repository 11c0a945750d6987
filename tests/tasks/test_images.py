import json
from base64 import b64encode
from io import BytesIO

import datasets
import PIL.Image
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sparring.records import Image, SparringError
from sparring.tasks import hub, images, read_seeds
from tests.support.pictures import picture
from tests.support.seed_files import read, task

RED, BLUE = Image("image/png", picture()), Image("image/jpeg", picture("blue", "JPEG"))


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setattr("datasets.config.HF_HUB_OFFLINE", True)
    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path / "cache")
    (tmp_path / "seeds/in").mkdir(parents=True)
    (tmp_path / "seeds/red.png").write_bytes(RED.data)
    (tmp_path / "seeds/in/blue.png").write_bytes(BLUE.data)  # its content decides, not its name
    return tmp_path / "seeds"


def seed_with(folder, cell, **settings):
    (seed,) = read(folder / "seeds.jsonl", json.dumps({"prompt": "What?", "images": cell}), **settings)
    return seed


def only_image(folder, content):
    (folder / "x").write_bytes(content)
    (image,) = seed_with(folder, "x").images
    return image


def test_a_csv_cell_names_one_image_several_or_none(folder):
    seeds = read(folder / "s.csv", 'prompt,Image\nQ,red.png\nQ,"[""in/blue.png"", ""red.png""]"\nQ,\n')
    assert [seed.images for seed in seeds] == [(RED,), (BLUE, RED), ()]
    assert len({seed.id for seed in seeds}) == 3
    assert seeds[2] == read(folder / "s.csv", "prompt\nQ\n")[0]


def test_an_image_is_the_same_from_a_path_a_data_uri_and_parquet(folder):
    named = seed_with(folder, "red.png")
    assert seed_with(folder, [f"data:image/png;base64,{b64encode(RED.data).decode()}"]) == named
    for cell in (RED.data, {"bytes": RED.data, "path": "gone.png"}, [{"bytes": None, "path": "red.png"}]):
        pq.write_table(pa.table({"prompt": ["What?"], "image": [cell]}), folder / "s.parquet")
        assert read(folder / "s.parquet") == [named]


def test_a_datasets_image_column_is_read_without_being_encoded_again(folder):
    features = datasets.Features(question=datasets.Value("string"), photo=datasets.Image())
    rows = {"question": ["What?"], "photo": [{"bytes": BLUE.data, "path": None}]}
    datasets.Dataset.from_dict(rows, features).to_parquet(folder / "repo/train.parquet")
    (seed,) = read_seeds(task("hub", repo=str(folder / "repo"), columns={"images": "photo"}), 0)
    assert seed.images == (BLUE,)


def test_a_second_column_of_images_is_left_out_only_once_the_user_has_chosen(folder):
    cells = {"image": [{"bytes": RED.data, "path": "r.png"}], "more": [[{"bytes": BLUE.data, "path": "b.jpg"}]]}
    pq.write_table(pa.table({"prompt": ["What?"], **cells}), folder / "s.parquet")
    with pytest.raises(SparringError, match=r"column 'more'.*task\.columns\.images=NAME"):
        read(folder / "s.parquet")
    (chosen,), (none,) = (read(folder / "s.parquet", columns={"images": name}) for name in ("more", ""))
    assert (chosen.images, chosen.columns) == ((BLUE,), {"image": "r.png"})
    assert (none.images, none.columns) == ((), {"image": "r.png", "more": ["b.jpg"]})


def test_a_dataset_of_loose_image_files_is_read(folder):
    (folder / "in/metadata.jsonl").write_text(json.dumps({"file_name": "blue.png", "prompt": "What?"}))
    (seed,) = read_seeds(task("hub", repo=str(folder / "in")), 0)
    assert seed.images == (BLUE,)


def test_an_address_in_a_datasets_image_column_is_not_fetched(folder, rig):
    features = datasets.Features(prompt=datasets.Value("string"), image=datasets.Image())
    rows = {"prompt": ["What?"], "image": [{"bytes": None, "path": f"{rig.server.url}/red.png"}]}
    (folder / "repo").mkdir()
    pq.write_table(pa.table(rows, schema=features.arrow_schema), folder / "repo/train.parquet")
    with pytest.raises(SparringError, match="none is fetched"):
        list(read_seeds(task("hub", repo=str(folder / "repo")), 0))


def test_a_remote_dataset_may_name_only_its_own_files(monkeypatch):
    monkeypatch.setattr("datasets.utils.file_utils.xopen", lambda name, mode: BytesIO(RED.data))
    attachments = hub.hub_attachments(task("hub", repo="org/set"))
    for own in ("hf://datasets/org/set@abc/a.png", "zip://a.png::hf://datasets/org/set@abc/all.zip"):
        assert images.images_in({"path": own}, attachments) == (RED,)
    for other in ("hf://datasets/org/set2@abc/a.png", "hf://datasets/org/set/../x/a.png", "a.png"):
        with pytest.raises(SparringError, match=r"none is fetched|task\.files_in"):
            images.images_in({"path": other}, attachments)


@pytest.mark.parametrize("kind", ["GIF", "BMP", "TIFF"])
def test_kinds_that_some_provider_refuses_become_png(folder, kind):
    image = only_image(folder, picture(kind=kind))
    opened = PIL.Image.open(BytesIO(image.data))
    assert (image.media_type, opened.format, opened.convert("RGB").getpixel((0, 0))) == (
        "image/png",
        "PNG",
        (255, 0, 0),
    )


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP"])
@pytest.mark.parametrize(("tag", "value", "size"), [(0x0112, 6, (48, 64)), (0x8825, {1: "N"}, (64, 48))])
def test_a_photo_is_turned_upright_and_loses_its_place(folder, kind, tag, value, size):
    exif = PIL.Image.Exif()
    exif[tag] = value
    opened = PIL.Image.open(BytesIO(only_image(folder, picture(kind=kind, exif=exif)).data))
    assert (opened.format, opened.size, dict(opened.getexif())) == (kind, size, {})


@pytest.mark.parametrize("kind", ["JPEG", "WEBP"])
def test_a_place_in_xmp_is_lost_too(folder, kind):
    content = picture(kind=kind, xmp=b'<rdf:Description exif:GPSLatitude="51,30N"/>')
    assert b"51,30N" in content and b"51,30N" not in only_image(folder, content).data


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"KEY=secret", "is not an image"),
        (b"", "is not an image"),
        (RED.data[:8] + b"KEY=secret", "is damaged"),
        (picture(kind="JPEG", size=(640, 480))[:2000], "is damaged"),
        (picture(size=(8001, 1)), "8,000 pixels"),
        (picture(kind="GIF", save_all=True, append_images=[PIL.Image.new("RGB", (64, 48))]), "several frames"),
        (RED.data + bytes(images.MOST_BYTES), "7,500,000 bytes"),
    ],
    ids=range(7),
)
def test_a_file_that_cannot_be_sent_is_named(folder, content, cause):
    with pytest.raises(SparringError, match=f"line 1: column 'images': 'x' .*{cause}"):
        only_image(folder, content)


@pytest.mark.parametrize(
    ("cell", "cause"),
    [
        ("gone.png", "no file"),
        ("in", "no file"),
        (7, "must be a path"),
        (["red.png"] * 21, "20 is"),
        ("data:,%", "not"),
    ],
)
def test_a_bad_cell_is_named(folder, cell, cause):
    with pytest.raises(SparringError, match=cause):
        seed_with(folder, cell)


def test_an_empty_mapping_carries_the_column_along_and_leaves_the_run_the_same(folder):
    seed = seed_with(folder, "gone.png", columns={"images": ""})
    assert (seed.images, seed.columns) == ((), {"images": "gone.png"})
    identity = task("file", path="s.csv", columns={"images": ""}, files_in="/").identity()
    assert set(identity) == {"name", "sense", "checker", "sheet", "columns"}
    assert set(identity["columns"]) == {"prompt", "id", "answer", "checks", "system", "response"}
