//! Awkward text, and the tree that it must give.

use askfirst_shell::{Node, Piece, parse};

use crate::show::tree;

fn check(cases: &[(&str, &str)]) {
    let wrong = cases.iter().filter_map(|&(text, expected)| {
        let script = parse(text).unwrap();
        let found = tree(&script.body);
        (found != expected || script.gap.is_some()).then(|| format!("{text:?} gave {found:?}, {:?}", script.gap))
    });
    assert_eq!(wrong.collect::<Vec<_>>().join("\n"), "");
}

#[test]
fn lists() {
    check(&[
        ("", "{}"),
        (" \n# a\n", "{}"),
        ("a; b\nc &", "{[a]; [b]; bg[c]}"),
        ("a && b | c || ! d", "([a] And ([b] | [c]) Or not[d])"),
        ("! a | b && c &", "bg(not([a] | [b]) And [c])"),
        ("a |& b |\n\n c", "([a] | [b] | [c])"),
        ("ls | cat | cat\ngit push 2>log && ls", "{([ls] | [cat] | [cat]); ([git push 2Write:log] And [ls])}"),
        ("a &\\\n& b", "([a] And [b])"),
        ("a # b \\\nc#d", "{[a]; [c#d]}"),
        ("a\r\nb\r", "{[a\r]; [b\r]}"),
        ("time -p ! ! a", "[a]"),
        ("time { a; }; time", "{[a]; {}}"),
        ("a | time b; time -v c", "{([a] | [time b]); [time -v c]}"),
        ("!(a)", "notsub[a]"),
        ("coproc a b; coproc N { c; }", "{bg[a b]; bg[c]}"),
        ("a if then }; 'if' b; x=1 if", "{[a if then }]; ['if' b]; [x:=1 if]}"),
    ]);
}

#[test]
fn compound_commands() {
    check(&[
        ("i\\\nf a; then b; elif (c) then d; else e; fi", "if[a][b]ifsub[c][d]else[e]"),
        ("until a; do b; done <f", "(while not[a][b] 0Read:f)"),
        ("for x in a do; do b; done", "for x(a do)[b]"),
        ("for x do a; done", "for x(\"<@>\")[a]"),
        ("select x in a; { b; }", "for x(a)[b]"),
        ("for ((i=0;i<$(a);i++)) do b; done", "while test(number('i=0;i<'+\"out[a]\"+';i++' sets i))[b]"),
        ("case $x in\n(a|esac) b;& c) ;;& *) d\nesac", "case <x> (a esac)[b]& (c){}& (*)[d]"),
        ("f ( )\n{ a; } >b", "fn f([a] 1Write:b)"),
        ("function f (a); function g() [[ b ]]", "{fn fsub[a]; fn gtest(b)}"),
        (":(){ :|:& };:", "{fn :bg([:] | [:]); [:]}"),
        ("((a) | b)", "sub(sub[a] | [b])"),
        ("(( a == 1 << 2 ))", "test(number(' a == 1 << 2 '))"),
        ("[[ (a < b) &&\n $(c) =~ ^(d| e)$ ]]", "test(a b out[c] =~ ^(d| e)$)"),
        ("[[ i++ -eq $x ]]", "test(number(i++ sets i) -eq number(<x>))"),
    ]);
}

#[test]
fn quoting() {
    check(&[
        (r#"a"b"'c'\d "" e\"#, r"[a+'bcd' '' e+'\']"),
        (r#""\a\$\"\\" $"b" "$'c'" $ "$""#, r#"['\a$"\' 'b' '$'c'' $ '$']"#),
        ("gi\\\nt \"a\\\nb\" 'c\\\nd'", "[git 'ab' 'c\\\nd']"),
        (r"$'\x67\151t\'\q' $'a\0b'c $'\xff'", r#"['git'\q' 'a'+c "opaque()"]"#),
        (r"find -exec a \{} \;", "[find -exec a '{'+} ';']"),
        ("a ~/{b,c}/*.[ch] !(d|e f) é", "[a ~/{b,c}/*.[ch] !(d|e f) é]"),
    ]);
}

#[test]
fn expansions() {
    check(&[
        (r#"$a/$10 "$@" ${10} ${#} ${!} $$ "${b[@]}""#, r#"[<a>+/+<1>+0 "<@>" <10> <#> <!> <$> "<b[@]>"]"#),
        ("${a:-b c} ${a=b} ${a:?b} ${a##*/} ${a%'*'}", "[<a :- b c> <a = b> <a ? b> <a ## */> <a % '*'>]"),
        (r"${a%$'\r'}", "[<a % '\r'>]"),
        ("${a:-{b}}", "[<a :- {b>+}]"),
        (r#""${x:-'$(a)'}" ${x:-'$(a)'}"#, r#"["<x :- '''+"out[a]"+'''>" <x :- '$(a)'>]"#),
        (r#""${x#'$(a)'}" ${x:-<(a)}"#, r#"["<x # '$(a)'>" <x :- from[a]>]"#),
        ("${#a} ${!a} ${a/b/$(c)} ${a:i++}", "[number() opaque() opaque(/b/+out[c]) opaque(number('i++' sets i))]"),
        ("${a[$(b)]:=c}", r#"[opaque(number("out[b]") c sets a)]"#),
        ("$['$(a)'] $((b=1))", r#"[number('''+"out[a]"+''') number('b=1' sets b)]"#),
        ("$((a) | b) $\\\n(c) $() $(<f)", "[out(sub[a] | [b]) out[c] out{} out[0Read:f]]"),
        ("$(case a in b) c;; esac # )\n)", "[outcase a (b)[c]]"),
        (r"`a \`b \\\`c\\\`\``", "[out[a out[b out[c]]]]"),
        (r#""`a \"b\"`" `a \"b\"`"#, r#"["out[a 'b']" out[a '"'+b+'"']]"#),
        ("a 2<(b) >(c)", "[a 2+from[b] to[c]]"),
    ]);
}

#[test]
fn assignments() {
    check(&[
        ("a=1 b+=$(c) d= e f=2", "[a:=1 b:+=out[c] d:= e f=2]"),
        ("a=(b # )\n $(c))", "[a:=array(b out[c])]"),
        ("a[1 + $(b)]=c", r#"[a:=elements(number('1 + '+"out[b]") c)]"#),
        ("a=([k]=v [w])", "[a:=elements(number('k') v [w])]"),
        ("export -n a=1 b 'c=2' d=(e)", "[export -n b 'c=2' decl:a:=1 decl:d:=array(e)]"),
        ("1a=b; a[b]c", "{[1a=b]; [a[b]c]}"),
    ]);
}

#[test]
fn redirects() {
    check(&[
        (
            "a 2>&1 &>b &>>c >|d <>e 3<&0",
            "[a 2DuplicateOutput:1 1Write:b 1Append:c 1Write:d 0Write:e 3DuplicateInput:0]",
        ),
        ("{fd}>a b2>c 2&>d", "[b2 2 Write:a 1Write:c 1Write:d]"),
        (">&-a", "[a 1DuplicateOutput:-]"),
        ("a <<<*$b <<<~/c", "[a 0Text:'*'+\"<b>\"+'\n' 0Text:\"<HOME>\"+'/c\n']"),
        ("a <<A <<B\n1\nA\n$(b)\nB\nc", "{[a 0Text:'1\n' 0Text:\"out[b]\"+'\n']; [c]}"),
        ("a <<'A' | b\n$(c) \\\nA\nd", "{([a 0Text:'$(c) \\\n'] | [b]); [d]}"),
        ("a <<A\n\\\"\\$'`b`'\nA", "[a 0Text:'\\\"$''+\"out[b]\"+''\n']"),
        ("a <<-AB\n\t1\n\tA\\\nB\nc", "{[a 0Text:'1\n']; [c]}"),
        ("a <<A\\\nB\n$b\nAB", "[a 0Text:\"<b>\"+'\n']"),
        ("a <<A\nA \nb", "[a 0Text:'A \nb\n']"),
        ("{ a; } <<A &&\n1\nA\nb", "(([a] 0Text:'1\n') And [b])"),
        ("a \"$(b <<'A'\n) ' `\nA\n)\"", "[a \"out[b 0Text:') ' `\n']\"]"),
        ("$(a <<A\n1\nA); b", "{[out[a 0Text:'1\n']]; [b]}"),
        ("a <<A $(b\nc)\n1\nA", "[a out{[b]; [c]} 0Text:'1\n']"),
    ]);
}

#[test]
fn what_cannot_be_accounted_for_is_a_gap() {
    for text in [
        "a\0b",
        "a &&",
        "a;;",
        "; a",
        "(a) b",
        "( )",
        "{ a }",
        "if a; fi",
        "while a; done",
        "f() a",
        "a `;`",
        "a >",
        "a <<$b",
        "$(a <<A)\nb\nA",
        "((a <<'A'\n$(b)\nA\n) )",
        "$((a) # )\n)",
        "${(e)a}",
        "${ a; }",
        "${a@P}",
        "a =(b",
        "a *(e:b:)",
        "for a (b) c",
        r#""${a:-"$"(b)}""#,
        r#""${a:-$'\x24(b)'}""#,
        r#""${a%${b:-$'`c`'}}""#,
        "[[ 'a[$(b)]' -eq 1 ]]",
        "[[ -v ${c:-'a[$(b)]'} ]]",
        "a >&'$(b)'",
        "a=([<(b)]=1)",
        "declare a['$(b) c']=1",
        "a[ #]; b",
        "{a[1]}>f b",
        "a=$((b c))",
        "$(a <<A\nA\nb; c)",
        "a=$((b; c))",
        r"a=$(b=(c\ ))",
    ] {
        let gap = parse(text).unwrap().gap;
        assert!(gap.is_some_and(|gap| text.get(gap.span).is_some()), "{text:?}");
    }
}

#[test]
fn commands_around_a_gap_are_kept() {
    for text in [
        "git push\necho 'unclosed",
        "fi; git push",
        "if git push; then",
        "echo $(git push",
        "echo `) git push`",
        "echo ${ git push; }",
        "declare a[ ; git push; ]=1",
        "for a in $(git push)",
    ] {
        let script = parse(text).unwrap();
        assert!(script.gap.is_some() && tree(&script.body).contains("[git push]"), "{text:?}: {script:?}");
    }
}

#[test]
fn statements_around_an_error_keep_their_shape() {
    let script = parse("a && b\nc | | d\ne || f").unwrap();
    assert_eq!(tree(&script.body), "{([a] And [b]); {[c]; [d]}; ([e] Or [f])}");
    assert_eq!(script.gap.unwrap().span, 11..12);
}

#[test]
fn spans_point_into_the_text() {
    fn inner_span(word: &askfirst_shell::Word) -> Option<std::ops::Range<usize>> {
        let Some(Piece::Output { body, .. }) = word.pieces.first() else { return None };
        if let Node::Command(command) = &**body { Some(command.span.clone()) } else { None }
    }
    let text = " é $(b c) `d \\$e` 2> f <<A # g\n$(h)\nA";
    let Node::Command(command) = parse(text).unwrap().body else { panic!("not a command") };
    assert_eq!(&text[command.span], "é $(b c) `d \\$e` 2> f <<A");
    assert_eq!(&text[command.redirects[0].span.clone()], "2> f");
    assert_eq!(&text[inner_span(&command.words[1]).unwrap()], "b c");
    assert_eq!(&text[inner_span(&command.words[2]).unwrap()], "`d \\$e`");
    assert_eq!(&text[inner_span(&command.redirects[1].word).unwrap()], "h");
}
