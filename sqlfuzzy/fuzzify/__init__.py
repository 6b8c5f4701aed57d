"""From a relation to values and items. Mining, suggesting and scoring all read rows through here."""
