"""Stand-ins for the data: folders and git repositories with files of our own writing."""

import subprocess


def write_files(folder, contents):
    for name, content in contents.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def git(folder, *arguments):
    command = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.org", *arguments]
    done = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True)
    return done.stdout.strip()


def commit(folder, contents):
    """Commit these files in a repository, which is made if need be. Return the commit."""
    git(write_files(folder, contents), "init")
    git(folder, "add", ".")
    git(folder, "commit", "--no-gpg-sign", "-m", "Add")
    return git(folder, "rev-parse", "HEAD")
