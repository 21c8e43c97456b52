import iconv from "iconv-lite";
import { expect, test } from "vitest";
import { decodeText } from "#core/charset";
import { applySplices, toDocument } from "../../../extensions/files/document.ts";
import { matchEdits } from "../../../extensions/files/match.ts";

const source = (comment: string) => `#include <stdio.h>\r\nint main(void) {\r\n  // ${comment}\r\n  return 0;\r\n}\r\n`;

function edited(bytes: Buffer, oldText: string, newText: string) {
  const document = toDocument(bytes);
  return document && applySplices(document, matchEdits(document.text, [{ oldText, newText }]).splices);
}

test.each([
  ["gbk", "读取配置文件并返回结果", "结果", "错误"],
  ["big5", "讀取設定檔案並傳回一個結果", "結果", "錯誤"],
  ["euc-kr", "설정 파일을 읽고 결과를 반환한다", "결과", "오류"],
  ["euc-jp", "設定ファイルを読み込む", "設定", "画像"],
  ["shift_jis", "設定ファイルを読み込む", "設定", "表示"],
  ["windows-1251", "Читает файл настроек", "файл", "список"],
  ["koi8-r", "Читает файл настроек и возвращает результат", "файл", "список"],
  ["iso-8859-5", "Читает файл настроек и возвращает результат", "файл", "список"],
  ["windows-1252", "Größe “été” à 5 €", "été", "œuf"],
])("a source file with one comment in %s is read and edited in it", (encoding, comment, oldText, newText) => {
  const bytes = iconv.encode(source(comment), encoding);
  expect(decodeText(bytes)).toBe(source(comment));
  expect(edited(bytes, oldText, newText)).toEqual(iconv.encode(source(comment.replace(oldText, newText)), encoding));
});

test.each([
  "Program nie może otworzyć pliku, ponieważ ścieżka jest za długa. Sprawdź ustawienia i spróbuj ponownie.\n",
  "Soubor se nepodařilo otevřít, protože cesta je příliš dlouhá. Zkontrolujte nastavení a zkuste to znovu.\n",
])("text in Windows-1250 is read and edited in it: %s", (text) => {
  const bytes = iconv.encode(text, "windows-1250");
  expect(decodeText(bytes)).toBe(text);
  expect(edited(bytes, ".\n", " łč.\n")).toEqual(iconv.encode(text.replace(".\n", " łč.\n"), "windows-1250"));
});

test("a character that is cut in half keeps its byte, and the rest of the file its encoding", () => {
  const file = (end: string) =>
    Buffer.concat([iconv.encode("读取配置文件并返回结果\n", "gbk"), Buffer.from([0xd6, 0x0a]), Buffer.from(end)]);
  expect(edited(file("old\n"), "old", "new")).toEqual(file("new\n"));
  expect(decodeText(file(""))).toBe("读取配置文件并返回结果\n\ufffd\n");
});

test.each(["utf-16le", "utf-16be"])("%s is read with a BOM or without", (encoding) => {
  const text = '{"名前": "設定ファイル"}\n';
  expect([true, false].map((addBOM) => decodeText(iconv.encode(text, encoding, { addBOM })))).toEqual([text, text]);
});

test("text with a stray zero byte is not taken for UTF-16", () => {
  expect(decodeText(Buffer.from("a\0second name\0third"))).toBe("a\0second name\0third");
});
