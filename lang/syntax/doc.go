// Package syntax turns text, as people type and paste it, into statements and
// expression trees. What has one meaning is accepted; what has two is an
// [Error] that underlines the cause and shows what to type.
//
// The expr library parses the expressions, but its language is not ours: it
// reads // as a comment, reserves words such as in and len, and has no 2x, |x|
// or 5!. So text goes through five steps, and expr never sees what was typed:
//
//  1. fold rewrites Unicode as its plain equivalent, remembering where each
//     byte came from.
//  2. scan cuts that into tokens, and drops comments and pasted prompts.
//  3. parseStatement recognises the form of a statement from its tokens outside
//     brackets, and picks out the expressions.
//  4. respell writes an expression in a small part of expr's language. Every
//     name and number becomes a placeholder and every bracket a call, and a
//     table leads from each offset back to the token that it stands for.
//  5. expr parses that, and a converter turns its tree into a tree of [Node],
//     refusing the products, such as 1/2x, whose grouping is in doubt.
//
// The package does not know which names are defined. So name(...) is always a
// [Call], and it is for the caller to find that x(1 - x) is a product.
package syntax
