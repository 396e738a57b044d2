"""MkDocs hook: generate a thumbnail card and a page for each scene listed in gallery.md."""

import re
from dataclasses import dataclass
from pathlib import Path

from mkdocs.config.defaults import MkDocsConfig
from mkdocs.plugins import event_priority
from mkdocs.structure.files import File, Files
from mkdocs.structure.pages import Page

import shrinkage
from shrinkage.catalogue import Scene, find_scenes
from shrinkage.markdown.builders import get_process_count

GALLERY_URI = "gallery.md"
THUMBNAIL_DIRECTORY = "figures/thumbnails"
# A list item with a scene name. The text after the colon is added to the scene's page.
_SCENE_ITEM = re.compile(r"^- `(?P<name>\w+)`:? ?(?P<note>.*(?:\n  .*)*)", re.MULTILINE)
_KIND_FORMATS = {"sweep": "an MP4 and a GIF", "still": "a PNG and an SVG", "film": "an MP4"}
_CUSTOM_TABLE_TEXT = (
    "To draw it from [your own table](../own-data.md), name the file and the column to predict. "
    "`shrinkage table --example` writes this one."
)


@dataclass(frozen=True)
class GalleryEntry:
    scene: Scene
    note: str

    @classmethod
    def from_match(cls, item: re.Match[str]) -> "GalleryEntry":
        [scene] = find_scenes(item["name"])
        return cls(scene, " ".join(item["note"].split()).replace("](", "](../"))

    @property
    def uri(self) -> str:
        return f"gallery/{self.scene.name}.md"

    def format_card(self) -> str:
        name, kind = self.scene.name, self.scene.kind
        images = "".join(
            f"![]({THUMBNAIL_DIRECTORY}/{stem}.png#only-{scheme}){{ loading=lazy width=640 height=360 }}"
            for scheme, stem in (("light", name), ("dark", f"{name}.dark"))
        )
        label = f'**{name}** <small class="{kind}">{kind}</small>'
        return f"- [{images}{label}]({self.uri}){{ #{name} .scene }} {self.scene.summary}"

    def format_page(self) -> str:
        name = self.scene.name
        parts = [
            f"---\ntitle: {name}\nhide: [toc]\n---",
            f"# {name}",
            f"{self.scene.summary}\n{{ .lead }}",
            f"```sh\nshrinkage {name}\n```",
            f"<!-- figure: {name} -->\n<!-- /figure -->",
            self.note,
            f"The command writes this {self.scene.kind} to `output/`, as {_KIND_FORMATS[self.scene.kind]}.",
        ]
        if self.scene.accepts_any_table:
            target = "garage" if self.scene.data == "breast_cancer" else "price"  # garage has two classes
            parts.append(_CUSTOM_TABLE_TEXT)
            parts.append(f"```sh\nshrinkage {name} --data houses.csv --target {target}\n```")
        else:
            parts.append("The scene generates its data, so it takes no table.")
        if self.scene.kind == "film":
            parts.append("Films need [Manim](../films.md).")
        if self.scene.groups:
            groups = " and ".join(f"`shrinkage {group}`" for group in self.scene.groups)
            parts.append(f"It is also one of the pictures of {groups}.")
        return "\n\n".join(parts)


def read_entries_by_topic(docs_directory: str | Path) -> dict[str, list[GalleryEntry]]:
    text = Path(docs_directory, GALLERY_URI).read_text(encoding="utf-8")
    sections = (section.partition("\n") for section in text.split("\n## ")[1:])
    return {
        topic: [GalleryEntry.from_match(item) for item in _SCENE_ITEM.finditer(body)]
        for topic, _, body in sections
    }


def read_entries(docs_directory: str | Path) -> list[GalleryEntry]:
    return [entry for entries in read_entries_by_topic(docs_directory).values() for entry in entries]


def on_config(config: MkDocsConfig) -> None:
    [section] = (item["Gallery"] for item in config.nav or () if "Gallery" in item)
    for topic, entries in read_entries_by_topic(config.docs_dir).items():
        section.append({topic: [{entry.scene.name: entry.uri} for entry in entries]})


def on_pre_build(config: MkDocsConfig) -> None:
    shrinkage.render(
        *(entry.scene.name for entry in read_entries(config.docs_dir)),
        settings=Path(config.docs_dir, "shrinkage.toml"),
        out=Path(config.docs_dir, THUMBNAIL_DIRECTORY),
        format="png",
        size="640x360",
        theme="light,dark",
        title=False,
        jobs=get_process_count(),
        quiet=True,
    )


@event_priority(50)  # before the Shrinkage plugin, which renders these pages' figures
def on_files(files: Files, config: MkDocsConfig) -> None:
    for entry in read_entries(config.docs_dir):
        files.append(File.generated(config, entry.uri, content=entry.format_page()))


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    if page.file.src_uri != GALLERY_URI:
        return markdown
    return _SCENE_ITEM.sub(lambda item: GalleryEntry.from_match(item).format_card(), markdown)
