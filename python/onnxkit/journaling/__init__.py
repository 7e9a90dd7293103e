"""A log of the edits that Python code makes to the IR, with where each was made."""

from onnxkit.journaling._journal import Journal, JournalEntry, get_current_journal

__all__ = ["Journal", "JournalEntry", "get_current_journal"]
