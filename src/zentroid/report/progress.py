"""What long work says about itself, in the terminal and in the workbench."""

from zentroid.report.language import later

STAGES = {
    "start": later("Starting"),
    "read": later("Reading the table"),
    "audit": later("Checking columns and rows"),
    "sample": later("Drawing a sample"),
    "structure": later("Looking for gaps between groups"),
    "selection": later("Trying each number of groups"),
    "grouping": later("Counting the groups"),
    "stability": later("Testing how firm the groups are"),
    "profile": later("Describing the groups"),
    "write": later("Writing the rows"),
    "report": later("Writing the report"),
    "assign": later("Assigning the rows"),
}
COMPILING = later("Compiling for this machine. That happens once, and takes some seconds.")
