"""Pictures of trees and games: text, SVG, TikZ, HTML and the window."""
