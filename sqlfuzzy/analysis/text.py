from sqlfuzzy.analysis.wording import as_text

__all__ = ["as_text"]
