package script

import "testing"

func TestJSON(t *testing.T) {
	expectMessages(t, map[string]string{
		`assert.equal('{"a":[1,2.5,"<é>\\n",null],"b":{},"c":9007199254740992}', json.encode { c = 2^53, b = {}, a = { 1, 2.5, "<é>\n", json.null } })`: "",

		`local text = '{"a":[],"b":{},"c":[null,false]}'; assert.equal(text, json.encode(json.decode(text))); assert.same({}, json.decode("[]"))`: "",

		`assert.same({ id = "9007199254740993", n = 1000 }, json.decode('\239\187\191 {"id": 9007199254740993, "n": 1e3, "gone": null}\r\n'))`: "",

		`assert.equal("null", json.encode(nil)); assert.is_nil(json.decode("null"))`: "",
		`json = json or { own = true }; assert(json.own)`:                            "",

		`json.decode('{"a": nope}')`:             `json.decode: invalid character 'o' in literal null (expecting 'u'), at byte 8 of 11, in "{\"a\": nope}"`,
		`json.decode('')`:                        `json.decode: unexpected end of JSON input, at byte 0 of 0, in ""`,
		`json.decode('1 2')`:                     `json.decode: invalid character '2' after top-level value, at byte 3 of 3, in "1 2"`,
		`json.decode(nil)`:                       "json.decode: text must be a string, got nil",
		`json.encode { a = { 0/0 } }`:            "json.encode: value.a[1] is nan, which JSON cannot hold",
		`json.encode { f = print }`:              "json.encode: value.f is a function, which JSON cannot hold",
		`json.encode { "\255" }`:                 "json.encode: value[1] is a string that is not UTF-8",
		`json.encode { 1, nil, 3 }`:              "json.encode: value has the key 1; a table must be a list with no gaps, or have only text as keys",
		`local t = {}; t.me = t; json.encode(t)`: "json.encode: value.me is a table that holds itself",
	})
}
