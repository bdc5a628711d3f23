"""Searches every byte under a folder, and every object of each git repository in it, reachable or not."""

import os
import subprocess


def found_under(folder, *words):
    """Return each word that is there, with where it is. Paths are searched too."""
    places = {str(path): path.read_bytes() if path.is_file() else b"" for path in folder.rglob("*")}
    for objects in folder.rglob("objects"):
        command = ["git", f"--git-dir={objects.parent}", "cat-file", "--batch-all-objects", "--batch"]
        listed = subprocess.run(command, env={"PATH": os.environ["PATH"]}, capture_output=True, check=True)
        places[f"the objects of {objects.parent}"] = listed.stdout
    return [
        (word, place)
        for place, data in places.items()
        for word in words
        if word.lower().encode() in (place.replace(str(folder), "").encode() + data).lower()
    ]
