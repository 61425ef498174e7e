// A Mexican Train bot, for Java 17 or later. Change choose(); the rest speaks the protocol.
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

public class Bot {
    static final int MEXICAN = -1, NO_TRAIN = -2; // any other train is its owner's seat

    record Tile(int high, int low) {}

    /** In 12-5@m, near is 12 and touches the train. `end` and `pass` lay no tile. */
    record Move(String word, int near, int far, int train) {}

    record Position(
            int seat,
            List<Tile> hand,
            List<Integer> counts, // tiles held, by seat
            int yard,
            List<Integer> ends, // open numbers by seat, then the Mexican train's
            List<Integer> markers, // the seats whose trains are open to all
            List<Integer> totals, // by seat, over the finished rounds
            Map<String, String> keys) {} // the whole line, such as keys.get("trains")

    record Option(String name, int initial, int min, int max) {}

    // For `--option` and `mt-referee tune`.
    static final List<Option> OFFERED =
            List.of(new Option("unmark", 30, 0, 60), new Option("double", 0, -20, 20));
    static final Map<String, Integer> options = new HashMap<>();
    static Map<String, String> rules; // this game's, such as rules.get("set")
    static long seed; // this game's, for our own random choices

    /** Play the heaviest tile, with a bonus for taking our marker off and for a double. */
    static Move choose(Position position, List<Move> legal) {
        int seat = position.seat(), end = position.ends().get(seat);
        System.out.println("info string " + position.hand().size() + " tiles, my end is " + end);
        boolean marked = position.markers().contains(seat);
        Move best = legal.get(0);
        int bestValue = -1000;
        for (int step = 0; step < legal.size(); step++) {
            // The seed settles ties, in a way that a replay or a restart repeats.
            Move move = legal.get((int) ((seed + position.yard() + step) % legal.size()));
            if (move.train() == NO_TRAIN) continue;
            int value = move.near() + move.far();
            if (value == 0) value = Integer.parseInt(rules.get("blank"));
            if (marked && move.train() == seat) value += options.get("unmark");
            if (move.near() == move.far()) value += options.get("double");
            if (value > bestValue) {
                best = move;
                bestValue = value;
            }
        }
        return best;
    }

    /** The numbers in 3,-4 or 12-5,9-0 or 12-5@1 or -. */
    static List<Integer> numbers(String text) {
        var list = new ArrayList<Integer>();
        for (String item : text.split("[,@m]|\\b-|^-$")) {
            if (!item.isEmpty()) list.add(Integer.valueOf(item));
        }
        return list;
    }

    static Position parsePosition(Map<String, String> keys) {
        var hand = new ArrayList<Tile>();
        var pips = numbers(keys.get("hand"));
        for (int i = 0; i < pips.size(); i += 2) hand.add(new Tile(pips.get(i), pips.get(i + 1)));
        return new Position(
                Integer.parseInt(keys.get("seat")),
                hand,
                numbers(keys.get("counts")),
                Integer.parseInt(keys.get("yard")),
                numbers(keys.get("ends")),
                numbers(keys.get("markers")),
                numbers(keys.get("totals")),
                keys);
    }

    static Move parseMove(String word) {
        if (!word.contains("@")) return new Move(word, 0, 0, NO_TRAIN);
        var parts = numbers(word);
        int train = word.endsWith("m") ? MEXICAN : parts.get(2);
        return new Move(word, parts.get(0), parts.get(1), train);
    }

    public static void main(String[] args) throws IOException {
        var input = new BufferedReader(new InputStreamReader(System.in));
        Position position = null;
        for (String line; (line = input.readLine()) != null; System.out.flush()) {
            var words = List.of(line.trim().split("\\s+"));
            var keys = new HashMap<String, String>();
            for (int i = 1; i + 1 < words.size(); i += 2) keys.put(words.get(i), words.get(i + 1));
            switch (words.get(0)) {
                case "mti" -> {
                    for (Option each : OFFERED) {
                        options.put(each.name(), each.initial());
                        System.out.printf("option name %s type spin default %s min %s max %s%n",
                                each.name(), each.initial(), each.min(), each.max());
                    }
                    System.out.println("mtiok");
                }
                case "setoption" -> options.computeIfPresent(
                        keys.get("name").toLowerCase(Locale.ROOT),
                        (name, old) -> Integer.valueOf(keys.getOrDefault("value", "" + old)));
                case "newgame" -> seed = Long.parseLong(keys.get("seed"));
                case "rules" -> rules = keys;
                case "isready" -> System.out.println("readyok");
                case "position" -> position = parsePosition(keys);
                case "go" -> {
                    var listed = words.subList(words.indexOf("legal") + 1, words.size());
                    Move move = choose(position, listed.stream().map(Bot::parseMove).toList());
                    // `last` calls our last tile, and is ignored when no call is due.
                    System.out.println("bestmove " + move.word() + " id " + keys.get("id") + " last");
                }
                case "quit" -> System.exit(0);
                default -> {}
            }
        }
    }
}
