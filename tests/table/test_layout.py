import pytest

from zentroid import InputError

HEADER, BODY = "name;a;b\n", "Ann;1,5;20\nBob;2,5;35\nCy;4,25;12\n"
CLEAN = {"name": ["Ann", "Bob", "Cy"], "a": [1.5, 2.5, 4.25], "b": [20, 35, 12]}


@pytest.mark.parametrize(
    "text",
    [
        "Report, May 2025\n\n" + HEADER + BODY,
        "Report;;\n;;\n" + HEADER + BODY,
        "2025\n" + HEADER + BODY,
        "Exported by:;Ann\nRows:;3\n\n" + HEADER + BODY,
        "Exported by:;Ann;\nRows:;3;\n;;\n" + HEADER + BODY,
        "Exported by:;Ann;\nRows:;3;\n" + HEADER + BODY,
        "Author;Ann\nRows;3\n" + HEADER + BODY,
        "".join(f"| {line.replace(';', ' | ')} |\n" for line in (HEADER + "---;---;---\n" + BODY).split()),
        HEADER + "-;-;-\n" + BODY,
        HEADER + "-----;-----;-----\n" + BODY,
        "# made by a; b; c\n# 1;2;3\n" + HEADER + BODY,
        "# a remark\n" * 500 + HEADER + BODY,
        "# " + HEADER + BODY,
        "sep=;\n" + HEADER + BODY,
        '\ufeff"sep=;"\r\n' + HEADER + BODY,
        "\n\n" + HEADER + "\n" + BODY + "\n;;\n  \n",
        HEADER + ";[kg];[cm]\n" + BODY,
        HEADER + ";kg;kg\n" + BODY,
        ";Body;Body\n" + HEADER + BODY,
        "1;2;3\n" + HEADER + BODY,
        HEADER + "1;2;3\n" + BODY,
        HEADER + BODY + "Quelle: Amt, 2025\n",
        HEADER + BODY + "Quelle: Amt;;\n",
        HEADER + BODY + ";;\nProvisional;;\nFigures;;\n",
        HEADER + BODY + '______\n"Two\nlines; here"\n(c) Office\n',
        HEADER + BODY + "(3 rows)\n",
        HEADER + BODY.replace("Bob", "# checked; twice\nBob"),
        HEADER + BODY.replace("Bob", HEADER + "Bob"),
        "```csv\n" + HEADER + BODY + "```\n",
        (HEADER + BODY).replace("\n", ";\n"),
        HEADER + BODY.replace("\n", ";\n"),
        HEADER.replace("\n", ";\n") + BODY,
        HEADER + BODY.replace("35", "35;"),
        "".join(
            f";{line}\n"
            for line in (HEADER + BODY)
            .replace(";a", ";;a")
            .replace(";1,", ";;1,")
            .replace(";2,", ";;2,")
            .replace(";4,", ";;4,")
            .split()
        ),
        (HEADER + BODY).replace("\n", "\r"),
        (HEADER + BODY).replace("\n", "\r\r\n"),
        (HEADER + BODY).replace(";", "; "),
        (HEADER + BODY).replace(";", "\t"),
        (HEADER + BODY).replace(";", "|"),
        (HEADER + BODY).replace(";", "   "),
        (HEADER + BODY).rstrip(),
        HEADER + BODY + "\x1a",
    ],
)
def test_what_surrounds_the_data_changes_nothing(read, text):
    assert read(text) == CLEAN


def test_what_was_skipped_is_reported(findings):
    found = findings("Title\n\n" + HEADER + ";kg;cm\n" + BODY + "Source: us\n")
    assert found["header_row"] == {"line": 3}
    assert found["note_rows"] == {"count": 2, "lines": [4, 8]}


@pytest.mark.parametrize("row", ["Dee;;", "Dee;NA;NA", ";7,5;3", "#4;7,5;3", "Note: Dee;7,5;3"])
@pytest.mark.parametrize("at", [0, 1, 3])
def test_odd_rows_of_data_stay(read, row, at):
    rows = BODY.split()
    rows.insert(at, row)
    assert len(read(HEADER + "\n".join(rows))["a"]) == 4


@pytest.mark.parametrize(
    ("text", "names"),
    [
        (BODY, ["column_1", "column_2", "column_3"]),
        ("1,2,3\n2,2,4\n5,1,3\n1,4,2\n", ["column_1", "column_2", "column_3"]),
        ("2001,3.5\n2002,4.5\n2003,1.5\n", ["column_1", "column_2"]),
        ("5.1,NA,a\n4.9,3.0,b\n4.7,3.2,a\n", ["column_1", "column_2", "column_3"]),
        ("x,y\n1,2\n3,4\n", ["x", "y"]),
        ("x\n1\n3\n", ["x"]),
        ("x^2,y\n1,2\n3,4\n", ["x^2", "y"]),
        ("#,Name,HP\n1,Ivy,45\n2,Ven,60\n", ["#", "Name", "HP"]),
        ("Art;2023;2024\n" + BODY, ["Art", "2023", "2024"]),
        ("Art;2023;2024\na;1500;2700\nb;3100;1200\nc;900;2500\n", ["Art", "2023", "2024"]),
        ("0,1,2\n0.5,1.5,2.5\n0.1,1.2,2.2\n0.3,1.1,2.4\n", ["0", "1", "2"]),
        ("id,400.5,401,401.5,402\na,0.1,0.2,0.3,0.1\nb,0.2,0.1,0.4,0.3\n", ["id", "400.5", "401", "401.5", "402"]),
        (";a;a\n" + BODY, ["column_1", "a", "a_2"]),
        ('"a" "b"\n"1" 1.5 2\n"2" 2.5 3\n"3" 1.5 7\n', ["column_1", "a", "b"]),
        ('name;"Area\n[km²]"; b \n' + BODY, ["name", "Area [km²]", "b"]),
        ("name;^a.*$;*\n" + BODY, ["name", "^a.*$", "*"]),
        (
            ";Men;;Women;\nland;mean;sd;mean;sd\nA;1,5;2;3;4\nB;2,5;1;4;2\n",
            ["land", "Men mean", "Men sd", "Women mean", "Women sd"],
        ),
        ("a,b\n", ["a", "b"]),
        ("Shop;36;38;40\na;12;50;41\nb;70;22;35\nc;40;41;9\n", ["Shop", "36", "38", "40"]),
        ("name,10%,90%\na,1.5,7\nb,2.5,9\n", ["name", "10%", "90%"]),
        (";Year;Year\n;2023;2024\n" + BODY, ["column_1", "2023", "2024"]),
        ("# of visits,b\n1,2\n3,5\n", ["# of visits", "b"]),
    ],
)
def test_column_names(read, text, names):
    assert list(read(text)) == names


def test_header_row_overrides_the_guess(read):
    assert read("1,2\n3,4\n", header_row=1) == {"1": [3], "2": [4]}
    assert read("a;b;c\nd;e;f\n" + HEADER + BODY, header_row=3) == CLEAN
    assert read("2023,2024,2025\n1,2,3\n", header_row=0)["column_1"] == [2023, 1]
    with pytest.raises(InputError, match="Row 9 is empty"):
        read(HEADER + BODY, header_row=9)


@pytest.mark.parametrize(
    ("text", "columns"),
    [
        ("Umsatz\n16287,44\n7475,6\n12\n", {"Umsatz": [16287.44, 7475.6, 12]}),
        ("Umsatz in Euro\n1 200,5\n3 400,25\n", {"Umsatz in Euro": [1200.5, 3400.25]}),
        ("Länge, mm\n39,05\n40,5\n", {"Länge, mm": [39.05, 40.5]}),
        ("Länge, mm;Tiefe, mm\n39,1;18,7\n39,5;17,4\n", {"Länge, mm": [39.1, 39.5], "Tiefe, mm": [18.7, 17.4]}),
        ("a b\n1,5 2,5\n3,5 4,5\n", {"a": [1.5, 3.5], "b": [2.5, 4.5]}),
        ("tags,v\na|b,1\nc|d,2\ne|f,3\n", {"tags": ["a|b", "c|d", "e|f"], "v": [1, 2, 3]}),
        ('a,b\n"x;y","1,5"\n"z;w","2,5"\n', {"a": ["x;y", "z;w"], "b": [1.5, 2.5]}),
        ('a, b\n1, "x, y"\n2, "z"\n', {"a": [1, 2], "b": ["x, y", "z"]}),
        (
            'a;b\n24" screen;1\n"Big" Joe;2\n"open;3\n"a ""b""";4\n',
            {"a": ['24" screen', '"Big" Joe', '"open', 'a "b"'], "b": [1, 2, 3, 4]},
        ),
    ],
)
def test_separators_and_quotes(read, text, columns):
    assert read(text) == columns


def test_one_number_or_two_is_asked(read):
    text = "x, y\n1,5\n2,7\n"
    with pytest.raises(InputError, match="one number or two"):
        read(text)
    assert read(text, sep=",") == {"x": [1, 2], "y": [5, 7]}
    assert read(text, decimal=",") == {"x, y": [1.5, 2.7]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (HEADER + BODY + "Dee;1,5\n" + BODY, "Line 5 has 2 cells instead of 3.*“1,5”.*column a"),
        (HEADER + BODY + "Dee;1,5", "Line 5 has 2 cells"),
        (HEADER + BODY + "Dee\n" + BODY, "Line 5 has 1 cells"),
        (HEADER + BODY + "Dee;1,5;2;77\n", "Line 5 has 4 cells instead of 3.*“77”"),
        (HEADER + "Dee;1,5;2;77\n" + BODY, "Line 2 has 4 cells"),
        (HEADER + "Dee;1,5\n" + BODY, "Line 2 has 2 cells"),
        (HEADER + '"two\nlines";1,5;2\n' + BODY + "Dee;oops;2\n", "Line 7, column a"),
        (HEADER + "Dee;oops;oops\n" + BODY, "Line 2, column a"),
        ("name,a,b\nAnn,1,5,2,5\nBob,2,5,3,5\n", "Line 2 has 5 cells instead of 3"),
        ("name,a\nAnn,1,5\nBob,2,5\nCy,3,5\n", "Line 2 has 3 cells instead of 2"),
        ("", "empty"),
        (";;\n;;\n", "empty"),
    ],
)
def test_faults_are_named(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_without_a_header_a_sparse_first_row_stays(read):
    assert read("7,,,\n1,5,3,4\n2,3,1,5\n")["column_1"] == [7, 1, 2]


def test_a_case_without_measurements_that_fills_most_text_columns_is_no_note(read):
    rows = "name,hair,eyes,home,height\n" + "Luke,blond,blue,Tatooine,172\nLeia,brown,brown,Alderaan,150\n" * 3
    assert read(rows + "Rey,brown,hazel,,\n")["name"][-1] == "Rey"
