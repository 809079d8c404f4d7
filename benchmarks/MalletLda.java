// Runs MALLET's LDA through its library, because its command line cannot time the sweeps alone, nor
// leave out the log joint that it computes every ten.
//
// Arguments: DOCUMENTS K ALPHA BETA SWEEPS THREADS SEED. Prints the seconds a sweep and the final
// log joint.

import cc.mallet.topics.ParallelTopicModel;
import cc.mallet.types.Alphabet;
import cc.mallet.types.FeatureSequence;
import cc.mallet.types.Instance;
import cc.mallet.types.InstanceList;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;

class MalletLda {
  public static void main(String[] arguments) throws IOException {
    int topics = Integer.parseInt(arguments[1]);
    double alphaSum = topics * Double.parseDouble(arguments[2]);
    int sweeps = Integer.parseInt(arguments[4]);
    var model = new ParallelTopicModel(topics, alphaSum, Double.parseDouble(arguments[3]));
    model.setNumIterations(sweeps);
    model.setNumThreads(Integer.parseInt(arguments[5]));
    model.setRandomSeed(Integer.parseInt(arguments[6]));
    model.setOptimizeInterval(0); // Otherwise it fits alpha, which is another model.
    model.setTopicDisplay(0, 0);
    model.printLogLikelihood = false;
    model.addInstances(readDocuments(Path.of(arguments[0])));

    long start = System.nanoTime();
    model.estimate();
    double seconds = (System.nanoTime() - start) / 1e9;
    System.out.println(seconds / sweeps + " " + model.modelLogLikelihood());
  }

  private static InstanceList readDocuments(Path path) throws IOException {
    var vocabulary = new Alphabet();
    var documents = new InstanceList(vocabulary, null);
    for (String line : Files.readAllLines(path)) {
      int[] words = Arrays.stream(line.split(" ")).mapToInt(vocabulary::lookupIndex).toArray();
      documents.add(new Instance(new FeatureSequence(vocabulary, words), null, null, null));
    }
    return documents;
  }
}
