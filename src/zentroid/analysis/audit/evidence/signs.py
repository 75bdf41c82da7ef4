"""The single pieces of evidence about a column."""

from enum import IntEnum, auto


class Sign(IntEnum):
    # The name
    NAMED_QUANTITY = auto()  # account_balance, no_of_employees, hours_per_year
    MENTIONS_QUANTITY = auto()  # purchases_store
    NAMED_SIGNED = auto()  # temperature, balance: negative values are real
    NAMED_RATE = auto()  # win_rate, avg_basket
    NAMED_ID = auto()  # store_id, SKU, Artikelnummer
    NAMED_PERSONAL_ID = auto()  # customer_id, last_name
    NAMED_POSTCODE = auto()
    NAMED_NUMBER = auto()  # Tracking No, Ref, seed number
    NAMED_PERSON = auto()  # patient, subject
    NAMED_UNIT = auto()  # school, firm, distid
    HINTS_AT_KEY = auto()  # index, account
    NAMED_CATEGORY = auto()  # region, product_type, Kostenstelle
    HINTS_AT_CATEGORY = auto()  # store, month
    NAMED_DATE = auto()  # order_date, timestamp
    HINTS_AT_DATE = auto()  # joined, created_at, time
    NAMED_YEAR = auto()
    NAMED_HOUR = auto()
    NAMED_DIRECTION = auto()
    NAMED_CONTACT = auto()  # email, Telefon, street
    NAMED_COMMENT = auto()
    NAMED_CLUSTER = auto()
    NAMED_SURVEY_WEIGHT = auto()  # survey_weight, Gewichtungsfaktor
    HINTS_AT_WEIGHT = auto()  # weight
    NAMED_PARADATA = auto()  # Q3_First Click
    HINTS_AT_PARADATA = auto()  # duration, latitude, progress
    NAMED_BACKGROUND = auto()  # age, gender, education
    NAMED_TARGET = auto()  # churn, label
    UNNAMED = auto()  # as the columns of an array are

    # The values
    NUMBERS = auto()
    TEXT = auto()
    FRACTIONS = auto()
    NEGATIVE = auto()
    FEW_VALUES = auto()  # up to 60, which repeat
    FEW_WORDS = auto()  # up to 8, which repeat
    UP_TO_THREE = auto()
    ONE_AND_TWO = auto()
    YES_NO = auto()
    UNIQUE = auto()
    FLAT = auto()  # spread evenly over their range
    TAPERING = auto()  # thinning out towards an end, as measurements do
    RUNNING = auto()  # evenly stepped, each about equally often
    ISSUED = auto()  # they collide, or leave holes, far less often than measurements do
    NUMBERED_HIGH = auto()  # under such a name, from 100 up, where a count would begin lower
    LONG_NUMBERS = auto()  # seven digits or more
    SAME_LENGTH = auto()  # seven digits or more, and all as many
    SAME_PREFIX = auto()  # nine digits or more, of which the first are always the same
    DATES = auto()
    DATE_RANGE = auto()  # as Excel's days or Unix's seconds, they fall in our time
    RECENT_DATES = auto()  # and since 2000
    YEAR_RANGE = auto()
    RECENT_YEARS = auto()
    FULL_CIRCLE = auto()  # the hours of a day or the degrees of a compass, as the name says
    MEAN_OF_ONE = auto()
    ON_SCALE = auto()  # such as 1 to 5
    ORDERED_WORDS = auto()  # such as never, sometimes, often
    SENTENCES = auto()
    ADDRESSES = auto()  # of e-mail, streets or computers, or phone or bank account numbers

    # The neighbours
    IN_BATTERY = auto()  # at least four columns share its answers
    BETWEEN_ITEMS = auto()  # the columns on both sides are items of that battery, or it is named like its items
    TICK_BOX = auto()  # one value against a blank, like others
    IN_FORM = auto()  # it is named like paradata, and the table is the export of a form
    AMONG_COUNTS = auto()  # columns of the same name but for a number are counts
    AMONG_RANKS = auto()  # so many columns look like running numbers that they are ranks

    # The file
    LABELLED = auto()  # each value has a label, and the labels have no known order
    DECLARED_NOMINAL = auto()
    DECLARED_ORDINAL = auto()
    DECLARED_SCALE = auto()
    LEADING_ZEROS = auto()  # a workbook's number format

    TYPED = auto()  # the user has given its type
