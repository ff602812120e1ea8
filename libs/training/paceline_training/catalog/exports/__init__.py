"""The words of a calendar, a spreadsheet and a watch. Weekdays run from Monday."""
