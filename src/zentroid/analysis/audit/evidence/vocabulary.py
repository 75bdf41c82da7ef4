"""The words that column names are made of, in English and German and the commonest in neighbouring languages."""

import re
import unicodedata


def folded(text: str) -> str:
    """In lower case and without accents, so that Größe, groesse and GROSSE are one word."""
    text = text.casefold()
    if not text.isascii():
        text = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text))
    return re.sub("(?<=[aou])e", "", text)


class Words:
    """A list of words. One with a hyphen in front also counts as the end of a compound, as -nummer in Kundennummer."""

    def __init__(self, *lines: str) -> None:
        entries = folded(" ".join(lines)).split()
        self._whole = frozenset(entry.removeprefix("-") for entry in entries)
        self._endings = tuple(entry[1:] for entry in entries if entry.startswith("-"))

    def __contains__(self, word: str) -> bool:
        return word in self._whole or word[2:].endswith(self._endings)  # INR is no number, and Skonto no account

    def any_of(self, words: list[str]) -> bool:
        return any(word in self for word in words)


# What follows one of these only qualifies what stands before it.
PREPOSITIONS = Words(
    "of in by for from to with since until after before im mit seit bis nach von des der de du di del",
)
PER = Words("per pro je par por")
COUNTERS = Words("n nb no nr num number numero nombre anz anzahl zahl")

SIGNED = Words(
    "-temperature temp celsius balance profit loss margin change diff difference delta growth return delay net",
    "offset elevation altitude depth overdraft limit gain deviation -temperatur -saldo kontostand -gewinn",
    "-verlust -ergebnis -differenz -abweichung -änderung dispo solde temperatura",
)
RATE = Words("rate ratio share pct percent percentage avg average mean -quote -anteil -schnitt prozent taux tasa")
QUANTITY = Words(
    "amount amt sum total count cnt qty quantity value price cost costs fee fees charge charges revenue sales",
    "spend spending income salary wage turnover budget age tenure size length width height area volume distance",
    "duration score points hours hrs minutes mins seconds secs days weeks months years purchases orders visits",
    "calls clicks items transactions employees children kids rooms population frequency speed overtime eur usd",
    "chf gbp kg km cm mm -zahl -anzahl -betrag -summe -menge -wert -preis -kosten -gebühr -umsatz -einkommen",
    "-gehalt -lohn alter -größe -länge -breite -höhe -fläche -dauer -punkte -stunden -minuten -sekunden tage",
    "wochen monate jahre -käufe -besuche -bestellungen kinder einwohner montant prix quantité edad importe precio",
    "cantidad età importo prezzo idade leeftijd",
)
ID = Words(
    "id ids uid uuid guid sku ean gtin upc isbn ssn isin identifier -code codigo codice kod lfd idno numer cislo",
    "nro -numero fips ags -nr -nummer -schlüssel -kennung -kennziffer -kennzeichen -编号 -番号",
)
NUMBER_OF = Words("no num number numero key ref")
# In German these may as well be plurals, and so counts.
KEY_HINT = Words("index idx row serial record case emp resp contact kunden nutzer teilnehmer mitarbeiter")
UNIT = Words(
    "school firm company household family hospital clinic farm account supplier vendor manager schule firma",
    "haushalt betrieb klinik -konto lieferant vertreter vorgesetzter",
)
# Ends in "id" and is no word such as paid, acid or liquid.
GLUED_ID = re.compile(r"(?!.*(?:a|o|ac|val|qu|flu|sol|lip|hum|gr|br|cov|rap)id$).{2,}id")
PERSON = Words(
    "customer cust client cliente user usr member patient subject subj respondent resp participant person",
    "employee emp student pupil player visitor donor owner contact kunde kunden klant mitglied nutzer teilnehmer",
    "mitarbeiter",
)
THING = Words(
    "account invoice order product prod item article store shop serial part case record row ticket contract",
    "policy card household hh session transaction loan batch lot firm company school site device artikel auftrag",
    "flight facture commande",
)
PERSONAL = Words("surname firstname lastname fullname username vorname nachname familienname")
POSTCODE = Words("-plz npa zip zipcode postcode postal postalcode -邮编 -leitzahl")
NAME_PART = Words("first last full given family middle")
CATEGORY = Words(
    "-type category class -group segment -status region channel department dept sex gender race ethnicity",
    "religion species occupation industry sector -typ -kategorie -klasse -gruppe -kanal -region -abteilung",
    "-branche -kostenstelle bundesland kanton geschlecht familienstand beruf -ungsart catégorie sexe tipo sexo",
    "categoria -类型 -类别",
)
CATEGORY_HINT = Words(
    "label target departement -kreis kostenst kst store shop branch office site center centre plant warehouse",
    "market city town state county country district zone team brand model method plan color colour cohort wave",
    "batch season month quarter week weekday day year nationality marital language -filiale -standort -bezirk",
    "-gebiet land stadt ort werk marke farbe tarif sprache welle monat quartal woche wochentag kalenderwoche tag",
    "jahr pays ville mois magasin pais ciudad tienda art kind cat",
)
# These may lead a name, as in code_postal and date_achat.
LEADING = Words("numer cislo nummer kod code codigo codice tipo type date datum fecha")
DATE = Words(
    "-timestamp date dob datetime birthdate birthday -datum -zeitstempel geburtstag stichtag fecha -日期",
)
DATE_HINT = Words(
    "time ts epoch at on am since seit start end day data created updated modified joined signup registered",
    "opened closed hired born login -zeit -zeitpunkt -beginn -ende -eintritt -austritt erstellt dt",
)
YEAR = Words("-year -yr yob born built founded vintage cohort -jahr jahrgang année año anno ano jaar rok -年份")
HOUR = Words("hour hr stunde uhrzeit heure hora")
DIRECTION = Words("direction dir bearing heading azimuth aspect winddir -richtung")
CONTACT = Words(
    "email mail phone telephone tel mobile cellphone fax address street iban ip ipaddress -telefon -telefonnummer",
    "-rufnummer -handynummer -mobilnummer handy mobil -adresse -anschrift -straße telefono correo courriel -电话",
)
COMMENT = Words(
    "comment comments remark remarks note notes description text feedback review message -kommentar -bemerkung",
    "-anmerkung -anmerkungen -notiz -beschreibung -freitext commentaire comentario",
)
CLUSTER = Words("cluster clusters kmeans qcl tsc clu")
WEIGHT = Words("weight weights wt wgt wght gewicht gew poids peso")
SAMPLING = Words("survey sampling design population stratification raking rake household hh")
SURVEY_WEIGHT = Words(
    "pweight dweight pspwght anweight fnlwgt -gewichtung -gewichtungsfaktor -hochrechnungsfaktor -designgewicht",
    "-stichprobengewicht -personengewicht pondération ponderacion ponderador weighting",
)
# What Qualtrics, LimeSurvey, SoSci Survey and Unipark record about the filling-in of a form.
PARADATA = re.compile(
    r"(first|last) click$|page submit$|^[a-z] click count$|(erster|letzter) klick$|^duration in seconds$"
    r"|^(interviewtime|lastpage|maxpage|dispcode|missrel|time rsi|deg time|time sum)$"
    r"|^(location (latitude|longitude)|user language|startlanguage|[a-z]* ?recaptcha score)$"
)
PARADATA_HINT = Words(
    "time timer timing duration seconds secs sec ms rt latency click clicks submit progress finished status",
    "language latitude longitude lat lon lng page seed -zeit -dauer -sekunden klick klicks fortschritt seite",
    "breitengrad längengrad temps durée tiempo duración tempo durata",
)
BACKGROUND = Words(
    "age gender sex height weight bmi income education educ edu occupation employment marital married children",
    "kids siblings household hh race ethnicity region state country city nationality religion alter alt",
    "altersgruppe geschlecht -größe -gewicht -einkommen -bildung -abschluss beruf familienstand kinder bundesland",
    "wohnort sexe taille poids revenu edad sexo altura peso ingresos età sesso leeftijd geslacht",
)
TARGET = Words(
    "churn churned target label class outcome response default attrition survived converted exited abwanderung",
    "abgewandert kündigung gekündigt zielvariable",
)
