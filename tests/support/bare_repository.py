"""A repository that records are published to."""

from tests.support.publishing import is_index, show
from tests.support.repos import commit, git, make_repo


class Repository:
    """A bare repository, and a clone in which a person works on it."""

    def __init__(self, folder):
        self.path, self.clone = folder / "api.git", make_repo(folder / "clone", {"README.md": "API\n"})
        git(folder, "clone", "--quiet", "--bare", "clone", "api.git")

    @property
    def branches(self):
        listed = git(self.path, "branch", "--format=%(refname:short)", "--sort=committerdate").split()
        return [branch for branch in listed if branch != "trunk"]

    def changes(self, branch):
        """Return what merging the branch would change, but for the index. The merge must have no conflict."""
        merged = git(self.path, "merge-tree", "--write-tree", "trunk", branch)
        rows = git(self.path, "diff", "--name-status", "--no-renames", "trunk", merged).splitlines()
        return {row[2:]: row[0] for row in rows if not is_index(row)}

    def push(self, files, branch="trunk", start=None):
        git(self.clone, "fetch", "--quiet", str(self.path), start or branch)
        git(self.clone, "checkout", "--quiet", "--detach", "FETCH_HEAD")
        head = commit(self.clone, files)
        git(self.clone, "push", "--quiet", str(self.path), f"HEAD:refs/heads/{branch}")
        return head

    def edit(self, path, old, new, branch="trunk"):
        text = self.show(path, branch)
        assert old in text
        return self.push({path: text.replace(old, new, 1)}, branch)

    def show(self, path, branch="trunk"):
        return show(self.path, branch, path)

    def merge(self, branch, squash=False):
        tree = git(self.path, "merge-tree", "--write-tree", "trunk", branch)
        parents = ["-p", "trunk"] if squash else ["-p", "trunk", "-p", branch]
        git(self.path, "update-ref", "refs/heads/trunk", git(self.path, "commit-tree", tree, *parents, "-mx"))
