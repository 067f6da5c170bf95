"""A simulator with Habitat's conventions, which draws by casting rays."""
